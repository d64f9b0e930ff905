package ngram

import (
	"math/bits"
	"slices"
)

const (
	// insertionLimit is the size up to which counting costs more than it saves.
	insertionLimit = 32
	widestDigit    = 10
)

// sorter is a radix sort for occurrences.
type sorter struct {
	scratch []Occurrence
	ends    []uint32 // a stack of bucket ends, one array for each level
}

// sort orders occurrences by all but their lowest bits.
func (s *sorter) sort(all []Occurrence, lowest uint) {
	if len(all) <= insertionLimit {
		insertionSort(all)
		return
	}
	var differing Occurrence
	for _, o := range all {
		differing |= o ^ all[0]
	}
	highest := bits.Len64(uint64(differing >> lowest))
	if highest == 0 {
		return
	}
	width := min(bits.Len(uint(len(all))), widestDigit, highest)
	shift, mask := (lowest+uint(highest-width))&63, Occurrence(1)<<width-1
	level := len(s.ends)
	s.ends = slices.Grow(s.ends, 1<<width)[:level+1<<width]
	ends := s.ends[level:]
	clear(ends)
	for _, o := range all {
		ends[o>>shift&mask]++
	}
	var start uint32
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	scratch := s.scratch[:len(all)]
	for _, o := range all {
		next := &ends[o>>shift&mask]
		scratch[*next] = o
		*next++
	}
	copy(all, scratch)
	// Small buckets are left to one insertion sort, in which nothing moves far.
	var sorted uint32
	start = 0
	for _, end := range ends {
		if end-start > insertionLimit {
			insertionSort(all[sorted:start])
			s.sort(all[start:end], lowest)
			sorted = end
		}
		start = end
	}
	insertionSort(all[sorted:])
	s.ends = s.ends[:level]
}

func insertionSort(all []Occurrence) {
	for i := 1; i < len(all); i++ {
		o, at := all[i], i
		for ; at > 0 && all[at-1] > o; at-- {
			all[at] = all[at-1]
		}
		all[at] = o
	}
}
