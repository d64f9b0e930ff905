package ngram

import (
	"slices"
)

// Filter says which cells of a sketch reached a threshold. All threads may read it.
type Filter struct {
	bits    int
	passing []uint64 // a bit for each cell
	// coarse has a bit for each stretch of cells of which any passes, and stays in the first cache.
	coarse      [coarseWords]uint64
	coarseShift int
}

const (
	coarseBits  = 16
	coarseWords = 1 << coarseBits / 64
)

// NewFilter returns a filter for a sketch of 2^bits cells, in which nothing passes yet.
func NewFilter(bits int) *Filter {
	return &Filter{bits: bits, passing: make([]uint64, 1<<bits/64+1), coarseShift: max(bits-coarseBits, 0)}
}

// Pass lets the n-grams of a cell through.
func (f *Filter) Pass(cell uint32) {
	stretch := cell >> f.coarseShift
	f.passing[cell/64] |= 1 << (cell % 64)
	f.coarse[stretch/64] |= 1 << (stretch % 64)
}

// Cells returns the size of the sketch, and a bit for each of its cells.
func (f *Filter) Cells() (bits int, passing []uint64) { return f.bits, f.passing }

// Size returns the filter's size in bytes.
func (f *Filter) Size() int64 { return 8 * int64(len(f.passing)) }

// sieve applies a filter for one goroutine.
type sieve struct {
	covered int // how many more words the last n-gram that passed needs
	hashes  []uint32
	cells   []uint32
	starts  []int32 // of the n-grams that pass
}

// sift moves to the front those of the first count words that are part of an n-gram
// whose shortest length passes, and returns how many they are. No longer n-gram is
// more frequent than its start.
func (s *sieve) sift(filter *Filter, lengths Lengths, hashOf, words []uint32, count int) (kept int) {
	s.hashes, s.starts = slices.Grow(s.hashes[:0], len(words))[:len(words)], s.starts[:0]
	hashes, start := s.hashes, 0
	for i, number := range words {
		if number != breakMark {
			hashes[i] = hashOf[number&^noStart]
			continue
		}
		s.findStarts(filter, lengths.Shortest(), start, i)
		start = i + 1
	}
	s.findStarts(filter, lengths.Shortest(), start, len(words))

	next := 0 // the first word that has not been looked at
	keepCovered := func(end int) {
		for ; s.covered > 0 && next < end; next++ {
			words[kept] = words[next] | noStart
			kept, s.covered = kept+1, s.covered-1
		}
	}
	for _, start := range s.starts {
		if int(start) < count && words[start] < noStart {
			keepCovered(int(start))
			words[kept] = words[start]
			kept, next, s.covered = kept+1, int(start)+1, lengths.longestExtra
		}
	}
	keepCovered(count)
	return kept
}

// findStarts lists the n-grams of one context that pass.
func (s *sieve) findStarts(filter *Filter, length, from, to int) {
	s.cells = appendCells(s.cells[:0], s.hashes[from:to], length, filter.bits)
	// Neither loop branches on a cell, so that the cache misses overlap.
	first, held := len(s.starts), 0
	s.starts = slices.Grow(s.starts, len(s.cells))
	starts, shift := s.starts[first:][:len(s.cells)], filter.coarseShift&31
	for i, cell := range s.cells {
		starts[held] = int32(i)
		held += int(filter.coarse[cell>>shift/64%coarseWords] >> (cell >> shift % 64) & 1)
	}
	likely := starts[:held]
	held = 0
	for _, i := range likely {
		cell := s.cells[i]
		starts[held] = int32(from) + i
		held += int(filter.passing[cell/64] >> (cell % 64) & 1)
	}
	s.starts = s.starts[:first+held]
}
