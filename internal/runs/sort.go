package runs

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Entry stands for one key while it is sorted.
type Entry struct {
	// Window is from KeyWindow. Sort overwrites it.
	Window uint64
	// Ref is the caller's handle for the key.
	Ref uint64
}

const (
	windowBytes = 7
	// insertionLimit is the size up to which counting costs more than it saves.
	insertionLimit = 24
	// A wide digit covers two letters of one alphabet, or two decimal digits.
	wideDigit = 13
)

// KeyWindow returns the first seven bytes of key and then its length, up to 8,
// as a number that sorts as the key does.
func KeyWindow(key []byte) uint64 {
	if len(key) > windowBytes {
		return binary.BigEndian.Uint64(key)&^0xff | (windowBytes + 1)
	}
	return keyStart(key) | uint64(len(key))
}

// keyStart returns the first eight bytes of key, padded with zeros.
func keyStart(key []byte) (start uint64) {
	if cap(key) >= 8 {
		return binary.BigEndian.Uint64(key[:8]) &^ (math.MaxUint64 >> (8 * uint(len(key))))
	}
	for i, b := range key {
		start |= uint64(b) << (56 - 8*i)
	}
	return start
}

// Sort puts entries in the order of their keys, with a stable radix sort that
// looks at a key again only when its window ties. Scratch must be as long as
// entries, and there must be fewer than 2³² of them.
func Sort(entries, scratch []Entry, key func(ref uint64) []byte) {
	s := sorter{scratch: scratch, key: key}
	s.sort(entries, 0)
}

// SortNumbers puts entries in the order of their windows and then their refs, which
// may be any numbers, and changes neither. Scratch is as for Sort.
func SortNumbers(entries, scratch []Entry) {
	s := sorter{scratch: scratch}
	s.sort(entries, 0)
}

// sortByRef orders entries that have the same window.
func (s *sorter) sortByRef(entries []Entry) {
	window := entries[0].Window
	for i := range entries {
		entries[i].Window = entries[i].Ref
	}
	s.sort(entries, 1)
	for i := range entries {
		entries[i].Window = window
	}
}

type sorter struct {
	scratch []Entry
	key     func(uint64) []byte // nil for SortNumbers
	ends    []uint32            // a stack of bucket ends, one array for each level
}

// sort orders entries whose keys agree in their first depth bytes.
func (s *sorter) sort(entries []Entry, depth int) {
	for len(entries) > 1 {
		first, differing := entries[0].Window, uint64(0)
		for _, entry := range entries {
			differing |= entry.Window ^ first
		}
		switch {
		case differing == 0 && s.key == nil:
			if depth == 0 {
				s.sortByRef(entries)
			}
			return
		case differing == 0 && first&0xff <= windowBytes:
			return
		case differing == 0:
			depth += windowBytes
			for i := range entries {
				entries[i].Window = KeyWindow(s.key(entries[i].Ref)[depth:])
			}
		case len(entries) <= insertionLimit:
			s.insert(entries, depth)
			return
		default:
			s.distribute(entries, depth, bits.Len64(differing))
			return
		}
	}
}

func (s *sorter) insert(entries []Entry, depth int) {
	for i := 1; i < len(entries); i++ {
		entry, at := entries[i], i
		for ; at > 0 && entries[at-1].Window > entry.Window; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = entry
	}
	for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
		for end < len(entries) && entries[end].Window == entries[start].Window {
			end++
		}
		if end-start > 1 {
			s.sort(entries[start:end], depth)
		}
	}
}

// distribute sorts by the digit that ends at the highest differing bit.
func (s *sorter) distribute(entries []Entry, depth, highestBit int) {
	width := min(bits.Len(uint(len(entries))), wideDigit, highestBit)
	shift, mask := uint(highestBit-width)&63, uint64(1)<<width-1
	level := len(s.ends)
	s.ends = slices.Grow(s.ends, 1<<width)[:level+1<<width]
	ends := s.ends[level:]
	clear(ends)
	for _, entry := range entries {
		ends[entry.Window>>shift&mask]++
	}
	var start uint32
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	scratch := s.scratch[:len(entries)]
	for _, entry := range entries {
		next := &ends[entry.Window>>shift&mask]
		scratch[*next] = entry
		*next++
	}
	copy(entries, scratch)
	start = 0
	for _, end := range ends {
		if end-start > 1 {
			s.sort(entries[start:end], depth)
		}
		start = end
	}
	s.ends = s.ends[:level]
}
