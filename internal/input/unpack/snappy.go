package unpack

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

// snappyHistory is as far back as Google's compressor, and so nearly every writer
// of Parquet, lets a copy reach.
const snappyHistory = 64 << 10

// ErrFarCopy is the error of Snappy data that is sound, but must be decoded whole.
var ErrFarCopy = errors.New("a copy reaches too far back")

var errSnappySize = errors.New("the data does not have the size that it declares")

// Snappy decodes one block of Snappy of any size as a stream. The libraries need
// all of it in memory. Reset prepares its zero value.
type Snappy struct {
	hasSize bool
	left    int64 // of the declared size
	literal uint  // what is left of a long one
	workspace
}

// Reset starts on a block.
func (s *Snappy) Reset(block io.Reader) {
	s.reset(block)
	s.hasSize, s.left, s.literal = false, 0, 0
}

func (s *Snappy) Read(p []byte) (int, error) { return s.deliver(p, snappyHistory, s.decode) }

func (s *Snappy) decode() error {
	limit, err := s.refill()
	before := s.written
	switch {
	case err != nil:
		return err
	case !s.hasSize:
		return s.readSize()
	case s.literal > 0:
		s.literal, err = s.pass(s.literal)
	case s.at == s.end && s.left == 0:
		return io.EOF
	case s.at == s.end:
		return io.ErrUnexpectedEOF
	default:
		err = s.decodeElements(min(limit, s.end))
	}
	s.left -= int64(s.written - before)
	if err == nil && s.left < 0 {
		return errSnappySize
	}
	if overrun := s.overrun(); overrun != nil {
		return overrun
	}
	return err
}

func (s *Snappy) readSize() error {
	size, n := binary.Uvarint(s.data[:s.end])
	if n <= 0 || size >= 1<<32 {
		return errSnappySize
	}
	s.hasSize, s.left, s.at = true, int64(size), uint(n)
	return nil
}

// element is what a tag byte says. Literals and copies alternate at random, so
// they share one path, and masks make the difference.
type element struct {
	size     uint8  // of the input that it takes
	length   uint8  // of its output; longLiteral if the next bytes hold that
	distance uint16 // what is added to the masked bytes after the tag
	mask     uint32 // 0 for a literal
}

const longLiteral = 255

var elements = sync.OnceValue(func() (table *[256]element) {
	table = new([256]element)
	for tag := range table {
		switch upper := uint8(tag >> 2); {
		case tag&3 == 1:
			table[tag] = element{2, 4 + upper&7, uint16(upper>>3) << 8, 0xff}
		case tag&3 == 2:
			table[tag] = element{3, 1 + upper, 0, 0xffff}
		case tag&3 == 3:
			table[tag] = element{5, 1 + upper, 0, 0xffffffff}
		case upper < 60:
			table[tag] = element{size: 2 + upper, length: 1 + upper}
		default:
			table[tag] = element{size: upper - 58, length: longLiteral}
		}
	}
	return table
})

func (s *Snappy) decodeElements(limit uint) (err error) {
	table, at, to := elements(), s.at, s.written
	for {
		at, to = s.decodeUsual(at, to, limit)
		if at >= limit || to >= outputEnd-overshoot {
			break
		}
		e := &table[s.data[at&inWorkspace]]
		following := uint(uint32(s.word(at + 1)))
		length, isCopy := uint(e.length), -uint(e.mask&1)
		back := (following&uint(e.mask) + uint(e.distance)) | (to-at-1)&^isCopy
		at += uint(e.size)
		s.move16(to, to-back)
		s.move16(to+16, to+16-back)
		if length <= min(back, 32) && back&isCopy <= to-outputStart {
			to += length
			continue
		}
		if length == longLiteral {
			s.literal = 1 + following&(1<<(8*(e.size-1))-1)
			break
		}
		if back == 0 || back&isCopy > to-outputStart {
			err = errDistance
			if back > snappyHistory {
				err = ErrFarCopy
			}
			break
		}
		s.repeat(to, back, length)
		to += length
	}
	s.at, s.written = at, to
	return err
}
