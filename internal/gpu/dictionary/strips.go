package dictionary

import "github.com/rankfold/rankfold/internal/gpu/cuda"

// These mirror kernels/strips.cuh.
const (
	lanes     = 32
	stripSize = 512
)

func (s *stream) inStrips(kernel string, items int, strips, result address, arguments ...uint64) {
	s.each(kernel, cuda.DivideUp(items, stripSize)*lanes, append(arguments, uint64(items), strips, result)...)
}

// measure runs a kernel of inStrips for the first time, and returns the sum of its items' sizes.
func (s *stream) measure(kernel string, items int, arguments ...uint64) int {
	strips := cuda.DivideUp(items, stripSize)
	s.strips.reserve(s, 8*(strips+1))
	s.inStrips(kernel, items, s.strips.start, 0, arguments...)
	return s.total(s.strips.start, strips)
}

// place runs the kernel of the last measure for the second time.
func (s *stream) place(kernel string, items int, result address, arguments ...uint64) {
	s.inStrips(kernel, items, s.strips.start, result, arguments...)
}

// scan replaces each of count 64-bit numbers by the sum of those before it.
func (s *stream) scan(numbers address, count int) {
	const roundingRoom = 32
	s.sums.reserve(s, 8*(count/(stripSize-1)+roundingRoom))
	s.scanLevel(numbers, count, s.sums.start)
}

func (s *stream) scanLevel(numbers address, count int, room address) {
	var sums address
	if strips := cuda.DivideUp(count, stripSize); strips > 1 {
		sums = room
		s.inStrips("sumBefore", count, sums, 0, numbers)
		s.scanLevel(sums, strips, room+address(8*strips))
	}
	s.inStrips("sumBefore", count, sums, numbers, numbers)
}

// total is scan for numbers with room for one more, where it leaves the sum that it returns.
func (s *stream) total(numbers address, count int) int {
	s.scan(numbers, count+1)
	return s.read(numbers + address(8*count))
}
