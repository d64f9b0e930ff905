package dictionary

import "github.com/rankfold/rankfold/internal/gpu/cuda"

// These mirror kernels/sort.cuh.
const (
	digitBits = 8
	tileSize  = 3072
)

// sorter is a radix sort of 32-bit values by 64-bit keys. Each of its arrays has room for
// one item more, and all but values are free for other uses between two sorts.
type sorter struct {
	*stream
	keys, spareKeys, values, spareValues address
	memory, digitTable                   address
	capacity                             int
}

// sorterBytes is what a sorter takes for each item, rounded up.
const sorterBytes = 8 + 8 + 4 + 4 + 1

func newSorter(s *stream, count int) *sorter {
	wide, narrow := address(8*(count+1)), address(4*(count+2)&^7)
	start := s.Allocate(int(2*wide+2*narrow) + 8*cuda.DivideUp(count, tileSize)<<digitBits)
	values := start + 2*wide
	return &sorter{s, start, start + wide, values, values + narrow, start, values + 2*narrow, count}
}

func (s *sorter) release() { s.Free(s.memory) }

// sortValues orders count values, from number first on, by the bits from low up to high of the
// first count keys. Values with equal keys stay in order.
func (s *sorter) sortValues(first, count, low, high int) {
	home := s.values + address(4*first)
	if values := s.sort(home, count, low, high); values != home {
		s.Copy(home, values, 4*count)
	}
}

// sort leaves the keys in s.keys, and returns where it has left the values, which may be 0 for none.
func (s *sorter) sort(values address, count, low, high int) address {
	movedValues, tiles := s.spareValues*flag(values != 0), cuda.DivideUp(count, tileSize)
	for shift := uint64(low); shift < uint64(high) && count > 1; shift += digitBits {
		var table address
		if tiles > 1 {
			table = s.digitTable
			s.Launch("countDigits", tiles, blockThreads, s.keys, uint64(count), shift, table)
			s.scan(table, tiles<<digitBits)
		}
		s.Launch("moveByDigit", tiles, blockThreads, s.keys, values, uint64(count), shift, table, s.spareKeys, movedValues)
		s.keys, s.spareKeys, values, movedValues = s.spareKeys, s.keys, movedValues, values
	}
	return values
}
