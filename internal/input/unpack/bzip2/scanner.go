package bzip2

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"
)

const (
	magicBits  = 48
	blockMagic = 0x314159265359
	endMagic   = 0x177245385090

	// longestStretch is more than a block takes with the longest code for every byte.
	longestStretch = 3 << 20
	readSize       = 64 << 10
	// padding lets the decoder check for the end of its input only once a group of symbols.
	padding = groupSize*longestCode/8 + 16
)

// stretch is the input from what looks like the start of a block to the next such place.
type stretch struct {
	data           []byte // with padding bytes of capacity after it
	start, at, end uint   // in bits
	isLast         bool
}

// peek returns the next 57 bits or more, from the highest bit down.
func (s *stretch) peek() uint64 {
	return binary.BigEndian.Uint64(s.data[s.at/8:s.at/8+8]) << (s.at % 8)
}

// take reads up to 57 bits. Past the end, they mean nothing.
func (s *stretch) take(count uint) uint64 {
	value := s.peek() >> (64 - count)
	s.at = min(s.at+count, s.end+1)
	return value
}

// shortfall is the error for a stretch that ends in what lies between blocks.
func (s *stretch) shortfall() error {
	if s.isLast {
		return io.ErrUnexpectedEOF
	}
	return errBetween
}

func (s *stretch) join(next *stretch) {
	shared := s.end / 8
	s.data = slices.Grow(append(s.data[:shared], next.data...), padding)
	s.end, s.isLast = 8*shared+next.end, next.isLast
}

// scanner cuts its input into stretches.
type scanner struct {
	from   io.Reader
	held   []byte
	start  uint  // the bit of the first byte at which the next stretch starts
	err    error // of from
	isDone bool
}

// cause returns why the input has ended early, if it has, and otherwise err.
func (s *scanner) cause(err error) error {
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return s.err
	}
	return err
}

// next reports whether there was another stretch.
func (s *scanner) next(into *stretch) bool {
	if s.isDone {
		return false
	}
	end, isFound := findMagic(s.held, 0, s.start)
	for !isFound && s.err == nil && len(s.held) <= longestStretch {
		searched := max(len(s.held)-16, 0)
		s.held = slices.Grow(s.held, readSize)
		var n int
		n, s.err = s.from.Read(s.held[len(s.held) : len(s.held)+readSize])
		s.held = s.held[:len(s.held)+n]
		end, isFound = findMagic(s.held, searched, s.start)
	}
	if !isFound {
		end, s.isDone = 8*uint(len(s.held)), true
	}
	data := slices.Grow(append(into.data[:0], s.held[:(end+7)/8]...), padding)
	*into = stretch{data: data, start: s.start, at: s.start, end: end, isLast: s.isDone && s.err != nil}
	s.held, s.start = append(s.held[:0], s.held[end/8:]...), end%8
	return true
}

// pairsInMagic marks each 16 bits that stand together somewhere in a block's magic number.
var pairsInMagic = sync.OnceValue(func() *[1 << 16]bool {
	pairs := new([1 << 16]bool)
	for shift := range magicBits - 16 + 1 {
		pairs[uint16(uint64(blockMagic)>>shift)] = true
	}
	return pairs
})

// findMagic returns the first bit past after at which a block's magic number starts,
// searching from about a byte on. The number covers five whole bytes, so it is enough
// to look at every other pair.
func findMagic(data []byte, from int, after uint) (bit uint, isFound bool) {
	pairs := pairsInMagic()
	for at := from; at+2 <= len(data); at += 4 {
		if !pairs[binary.BigEndian.Uint16(data[at:])] {
			continue
		}
		for bit := max(uint(max(8*at-32, 0)), after+1); bit <= uint(8*at); bit++ {
			var word [8]byte
			copy(word[:], data[bit/8:])
			if binary.BigEndian.Uint64(word[:])<<(bit%8)>>(64-magicBits) == blockMagic {
				return bit, true
			}
		}
	}
	return 0, false
}
