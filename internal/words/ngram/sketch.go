package ngram

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// Sketch adds each n-gram of one length to one of 2^bits cells, chosen by a hash. A
// cell is thus an upper bound on the count of every n-gram that shares it.
type Sketch struct {
	borrower
	task    numbers.Task
	scanner *numbers.Scanner
	length  int
	bits    int

	// A cell's lowest byte stands apart, so that the counting stays in the processor's cache.
	low    []uint8
	high   []uint32 // nil if cells stop at 255
	hashes []uint32 // of the last length-1 words, and then of new ones
	cells  []uint32
}

// NewSketch returns a sketch for one goroutine, which must be closed. Unless it is
// wide, its cells stop at 255.
func NewSketch(text numbers.Text, task numbers.Task, length, bits int, isWide bool) *Sketch {
	s := &Sketch{task: task, length: length, bits: bits, low: memory.Alloc[uint8](task.Memory(), 1<<bits)}
	if isWide {
		s.high = memory.Alloc[uint32](task.Memory(), 1<<bits)
	}
	s.scanner = numbers.NewScanner(text, task, numbers.Sink{
		Number:    func(word []byte) (uint32, bool) { return numbers.Hash(word), true },
		Add:       s.add,
		WantsMore: s.wantsMore,
		Borrow:    s.borrow,
	})
	return s
}

// Map adds the n-grams of a split.
func (s *Sketch) Map(split int) error { return s.scanner.Scan(split) }

// Take appends so many cells from the first on, and empties them. A wide sketch's
// are four little-endian bytes each, and stop at their highest value too.
func (s *Sketch) Take(cells []byte, first, count int) []byte {
	low := s.low[first:][:count]
	defer clear(low)
	if s.high == nil {
		return append(cells, low...)
	}
	high := s.high[first:][:count]
	defer clear(high)
	for i := range low {
		cells = binary.LittleEndian.AppendUint32(cells, high[i]<<8|uint32(low[i]))
	}
	return cells
}

// Close frees the sketch.
func (s *Sketch) Close() {
	s.scanner.Close()
	memory.Free(s.task.Memory(), s.low)
	memory.Free(s.task.Memory(), s.high)
}

func (s *Sketch) add(own []uint32) error {
	if len(own) > 0 {
		s.note(own, s.length)
		s.count(own)
	}
	return nil
}

func (s *Sketch) borrow(hash uint32) error {
	s.wanted--
	s.count([]uint32{hash})
	return nil
}

func (s *Sketch) count(more []uint32) {
	s.hashes = append(s.hashes, more...)
	for rest := s.hashes; len(rest) > 0; {
		end := slices.Index(rest, breakMark)
		if end < 0 {
			end = len(rest)
		}
		s.cells = appendCells(s.cells, rest[:end], s.length, s.bits)
		rest = rest[min(end+1, len(rest)):]
	}
	s.increment(s.cells)
	s.cells = s.cells[:0]
	s.hashes = append(s.hashes[:0], s.hashes[max(len(s.hashes)-(s.length-1), 0):]...)
}

// increment asks for one burst of cells while it adds to the one before.
func (s *Sketch) increment(cells []uint32) {
	const burst = 32
	low := s.low
	for len(cells) > 0 {
		now := cells[:min(burst, len(cells))]
		cells = cells[len(now):]
		runs.PrefetchItems(low, cells[:min(burst, len(cells))])
		for _, at := range now {
			low[at]++
			if low[at] == 0 {
				s.carry(at)
			}
		}
	}
}

func (s *Sketch) carry(at uint32) {
	if s.high != nil && s.high[at] < math.MaxUint32>>8 {
		s.high[at]++
	} else {
		s.low[at] = math.MaxUint8
	}
}

// appendCells appends the cell of each n-gram in the hashes of one context.
func appendCells(cells, hashes []uint32, length, bits int) []uint32 {
	if len(hashes) < length {
		return cells
	}
	window, lasts := newWindow(hashes[:length-1], bits), hashes[length-1:]
	cells = slices.Grow(cells, len(lasts))
	firsts, added := hashes[:len(lasts)], cells[len(cells):][:len(lasts)]
	for i, last := range lasts {
		window, added[i] = window.slide(firsts[i], last)
	}
	return cells[:len(cells)+len(lasts)]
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
