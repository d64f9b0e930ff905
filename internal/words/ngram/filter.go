package ngram

import (
	"math/bits"
	"slices"
)

// Filter says which cells of a sketch reached a threshold. All threads may read it.
type Filter struct {
	bits    int
	passing []uint64 // a bit for each cell
}

// NewFilter returns a filter for a sketch of 2^bits cells, in which nothing passes yet.
func NewFilter(bits int) *Filter { return &Filter{bits, make([]uint64, 1<<bits/64+1)} }

// Pass lets the n-grams of a cell through.
func (f *Filter) Pass(cell uint32) { f.passing[cell/64] |= 1 << (cell % 64) }

// Size returns the filter's size in bytes.
func (f *Filter) Size() int64 { return 8 * int64(len(f.passing)) }

// sieve applies a filter for one goroutine.
type sieve struct {
	covered int // how many more words the last n-gram that passed needs
	hashes  []uint32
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

// findStarts lists the n-grams of one context that pass. It has no branch for that, so
// that the cache misses overlap.
func (s *sieve) findStarts(filter *Filter, length, from, to int) {
	if to-from < length {
		return
	}
	hashes, passing := s.hashes[from:to], filter.passing
	window := newWindow(hashes[:length-1], filter.bits)
	for at, count := 0, len(hashes)-length+1; at < count; at += 64 {
		var passed uint64
		lasts := hashes[at+length-1:][:min(64, count-at)]
		firsts := hashes[at:][:len(lasts)]
		for i, last := range lasts {
			var cell uint32
			window, cell = window.slide(firsts[i], last)
			passed |= (passing[cell/64] >> (cell % 64) & 1) << (i & 63)
		}
		for ; passed != 0; passed &= passed - 1 {
			s.starts = append(s.starts, int32(from+at+bits.TrailingZeros64(passed)))
		}
	}
}
