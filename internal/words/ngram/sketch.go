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

	cells  []C
	hashes []uint32 // of the last length-1 words, and then of new ones
}

// NewSketch returns a sketch for one goroutine, which must be closed.
func NewSketch[C Cell](text numbers.Text, task numbers.Task, length, bits int) *Sketch[C] {
	s := &Sketch[C]{task: task, length: length, bits: bits, cells: memory.Alloc[C](task.Memory(), 1<<bits)}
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
func (s *Sketch[C]) Cells() []C { return s.cells }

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
	for rest := s.hashes; len(rest) > 0; {
		end := slices.Index(rest, breakMark)
		if end < 0 {
			end = len(rest)
		}
		if end >= s.length {
			s.countContext(rest[:end])
		}
		rest = rest[min(end+1, len(rest)):]
	}
	s.hashes = append(s.hashes[:0], s.hashes[max(len(s.hashes)-(s.length-1), 0):]...)
}

func (s *Sketch[C]) countContext(hashes []uint32) {
	window, cells := newWindow(hashes[:s.length-1], s.bits), s.cells
	lasts := hashes[s.length-1:]
	firsts := hashes[:len(lasts)]
	for i, last := range lasts {
		var at uint32
		window, at = window.slide(firsts[i], last)
		if next := cells[at] + 1; next != 0 {
			cells[at] = next
		}
	}
}

// window is a rolling hash of words. Checkpoints of pruned counts depend on it.
type window struct {
	sum    uint64 // of all but the last word of an n-gram
	oldest uint64 // what the first word is multiplied by in the whole n-gram's
	shift  uint
}

const windowFactor = 0x9E3779B97F4A7C15

// newWindow is given the hashes of all but the last word of the first n-gram.
func newWindow(hashes []uint32, bits int) window {
	w := window{oldest: windowFactor, shift: uint(64 - bits)}
	for _, hash := range hashes {
		w.sum, w.oldest = (w.sum+uint64(hash))*windowFactor, w.oldest*windowFactor
	}
	return w
}

// slide returns the cell of the n-gram with these first and last words, and the next one's window.
func (w window) slide(first, last uint32) (next window, cell uint32) {
	whole := (w.sum + uint64(last)) * windowFactor
	w.sum = whole - uint64(first)*w.oldest
	return w, uint32(whole >> (w.shift & 63))
}
