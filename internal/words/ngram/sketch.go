package ngram

import (
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// Cell is one counter of a sketch. It stops at its highest value.
type Cell interface{ uint8 | uint32 }

// Sketch adds each n-gram of one length to one of 2^bits cells, chosen by a hash. A
// cell is thus an upper bound on the count of every n-gram that shares it.
type Sketch[C Cell] struct {
	borrower
	task    numbers.Task
	scanner *numbers.Scanner
	length  int
	bits    int

	cells  []C      // and one more, for the places where no n-gram ends
	hashes []uint32 // of the last length-1 words, and then of new ones
	ending []uint32
}

// NewSketch returns a sketch for one goroutine, which must be closed.
func NewSketch[C Cell](text numbers.Text, task numbers.Task, length, bits int) *Sketch[C] {
	s := &Sketch[C]{task: task, length: length, bits: bits, cells: memory.Alloc[C](task.Memory(), 1<<bits+1)}
	s.scanner = numbers.NewScanner(text, task, numbers.Sink{
		Number:    func(word []byte) (uint32, bool) { return numbers.Hash(word), true },
		Add:       s.add,
		WantsMore: s.wantsMore,
		Borrow:    s.borrow,
	})
	return s
}

// Map adds the n-grams of a split.
func (s *Sketch[C]) Map(split int) error { return s.scanner.Scan(split) }

// Cells returns the counters, which the caller may clear.
func (s *Sketch[C]) Cells() []C { return s.cells[:1<<s.bits] }

// Close frees the sketch.
func (s *Sketch[C]) Close() {
	s.scanner.Close()
	memory.Free(s.task.Memory(), s.cells)
}

func (s *Sketch[C]) add(own []uint32) error {
	if len(own) > 0 {
		s.note(own, s.length)
		s.count(own)
	}
	return nil
}

func (s *Sketch[C]) borrow(hash uint32) error {
	s.wanted--
	s.count([]uint32{hash})
	return nil
}

func (s *Sketch[C]) count(more []uint32) {
	s.hashes = append(s.hashes, more...)
	s.ending = cellsEndingAt(s.ending, s.hashes, s.length, s.bits)
	cells := s.cells
	for _, at := range s.ending {
		if next := cells[at] + 1; next != 0 {
			cells[at] = next
		}
	}
	s.hashes = append(s.hashes[:0], s.hashes[max(len(s.hashes)-(s.length-1), 0):]...)
}

// cellsEndingAt returns, for each word, the cell of the n-gram that ends there, or
// 2^bits if none does. Checkpoints of pruned counts depend on this hash.
func cellsEndingAt(room, hashes []uint32, length, bits int) []uint32 {
	const factor = 0x9E3779B97F4A7C15
	oldest := uint64(factor) // what the first word of an n-gram has been multiplied by
	for range length - 1 {
		oldest *= factor
	}
	ending := slices.Grow(room[:0], len(hashes))[:len(hashes)]
	none, shift := uint32(1)<<bits, uint(64-bits)&63
	var rolling uint64
	whole := length - 1 // the first place at which an n-gram of this context ends
	for i, hash := range hashes {
		ending[i] = none
		if hash == breakMark {
			rolling, whole = 0, i+length
			continue
		}
		rolling = (rolling + uint64(hash)) * factor
		if i >= whole {
			ending[i] = uint32(rolling >> shift)
			rolling -= uint64(hashes[i+1-length]) * oldest
		}
	}
	return ending
}

// Filter says which cells of a sketch reached a threshold. All threads may read it.
type Filter struct {
	bits int
	// Passing has a bit for each cell, the lowest first, and then a byte of zeros.
	Passing []byte
}

// NewFilter returns a filter for a sketch of 2^bits cells, in which nothing passes yet.
func NewFilter(bits int) *Filter { return &Filter{bits, make([]byte, 1<<bits/8+1)} }

// sieve applies a filter for one goroutine.
type sieve struct {
	covered        int // how many more words the last n-gram that passed needs
	hashes, ending []uint32
}

// sift moves to the front those of the first count words that are part of an n-gram
// whose shortest length passes, and returns how many they are. No longer n-gram is
// more frequent than its start.
func (s *sieve) sift(filter *Filter, lengths Lengths, hashOf, words []uint32, count int) (kept int) {
	hashes := slices.Grow(s.hashes[:0], len(words))[:len(words)]
	for i, number := range words {
		hashes[i] = breakMark
		if number != breakMark {
			hashes[i] = hashOf[number&^noStart]
		}
	}
	for range lengths.shortestExtra {
		hashes = append(hashes, breakMark)
	}
	s.hashes, s.ending = hashes, cellsEndingAt(s.ending, hashes, lengths.Shortest(), filter.bits)
	passing, covered := filter.Passing, s.covered
	for i, cell := range s.ending[lengths.shortestExtra:][:count] {
		if passing[cell/8]>>(cell%8)&1 != 0 && words[i] < noStart {
			words[kept], covered = words[i], lengths.longestExtra
			kept++
		} else if covered > 0 {
			words[kept] = words[i] | noStart
			covered--
			kept++
		}
	}
	s.covered = covered
	return kept
}
