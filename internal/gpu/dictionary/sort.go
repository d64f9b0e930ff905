package dictionary

import "github.com/rankfold/rankfold/internal/gpu/cuda"

// These mirror kernels/sort.cuh.
const (
	groupSize = 16
	digitBits = 8
	tileSize  = 3072
)

// scan replaces each of count 64-bit numbers by the sum of those before it.
func (s *stream) scan(numbers address, count int) {
	const roundingRoom = 32
	s.sums.reserve(s, 8*(count/(groupSize-1)+roundingRoom))
	s.scanLevel(numbers, count, s.sums.start)
}

func (s *stream) scanLevel(numbers address, count int, room address) {
	groups := cuda.DivideUp(count, groupSize)
	var starts address
	if groups > 1 {
		starts = room
		s.each("sumGroups", groups, numbers, uint64(count), starts)
		s.scanLevel(starts, groups, room+address(8*groups))
	}
	s.each("scanGroups", groups, numbers, uint64(count), starts)
}

// total is scan for numbers with room for one more, where it leaves the sum that it returns.
func (s *stream) total(numbers address, count int) int {
	s.scan(numbers, count+1)
	return s.read(numbers + address(8*count))
}

// sorter is a radix sort of 32-bit values by 64-bit keys. Each of its arrays has room for
// one item more, and all but values are free for other uses between two sorts.
type sorter struct {
	*stream
	keys, spareKeys, values, spareValues address
	digitTable                           address
	capacity                             int
}

// sorterBytes is what a sorter takes for each item, rounded up.
const sorterBytes = 8 + 8 + 4 + 4 + 1

func newSorter(s *stream, count int) *sorter {
	wide, narrow := address(8*(count+1)), address(4*(count+2)&^7)
	start := s.Allocate(int(2*wide+2*narrow) + 8*cuda.DivideUp(count, tileSize)<<digitBits)
	values := start + 2*wide
	return &sorter{s, start, start + wide, values, values + narrow, values + 2*narrow, count}
}

func (s *sorter) release() { s.Free(s.keys) }

// sortValues orders count values, from number first on, by the lowest bits of the first
// count keys. Values with equal keys stay in order.
func (s *sorter) sortValues(first, count, bits int) {
	home := s.values + address(4*first)
	if _, values := s.sort(home, count, bits); values != home {
		s.Copy(home, values, 4*count)
	}
}

// sort returns where it has left the keys and the values, which may be 0 for none.
func (s *sorter) sort(values address, count, bits int) (sortedKeys, sortedValues address) {
	keys, movedKeys, movedValues := s.keys, s.spareKeys, s.spareValues*flag(values != 0)
	tiles := cuda.DivideUp(count, tileSize)
	for shift := uint64(0); shift < uint64(bits) && count > 1; shift += digitBits {
		var table address
		if tiles > 1 {
			table = s.digitTable
			s.Launch("countDigits", tiles, blockThreads, keys, uint64(count), shift, table)
			s.scan(table, tiles<<digitBits)
		}
		s.Launch("moveByDigit", tiles, blockThreads, keys, values, uint64(count), shift, table, movedKeys, movedValues)
		keys, values, movedKeys, movedValues = movedKeys, movedValues, keys, values
	}
	return keys, values
}
