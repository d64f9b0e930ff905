package unpack

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

const deflateHistory = 32 << 10

var (
	errBlockHeader = errors.New("a block has a wrong header")
	errCode        = errors.New("a block holds an unknown code")
	errDistance    = errors.New("a copy starts before the data")
)

// inflater decodes deflate (RFC 1951). docs/libraries.md says why no library does it.
type inflater struct {
	// Between calls, bits holds only what is left of the byte before the input.
	bits     uint64
	bitCount uint

	inCodes   bool
	stored    uint // what is left of a stored block
	isLast    bool // the current block
	lengths   huffman
	distances huffman
	history   uint // how much of the output a copy may reach back over
	workspace
}

// start begins a stream at the current input.
func (f *inflater) start() {
	f.bits, f.bitCount, f.inCodes, f.stored, f.isLast, f.history = 0, 0, false, 0, false, 0
}

// decode makes some output, or returns io.EOF after the stream's last byte.
func (f *inflater) decode() error {
	limit, err := f.refill()
	before := f.written
	switch {
	case err != nil:
		return err
	case f.inCodes:
		err = f.decodeCodes(f.beforePadding(limit))
	case f.stored > 0:
		f.stored, err = f.pass(f.stored)
	case f.isLast:
		return io.EOF
	default:
		err = f.readBlockHeader()
	}
	f.at -= f.bitCount / 8
	f.bitCount %= 8
	f.bits &= 1<<f.bitCount - 1
	f.history = min(f.history+f.written-before, deflateHistory)
	if overrun := f.overrun(); overrun != nil {
		return overrun
	}
	return err
}

// beforePadding has the input's last bytes decoded a symbol at a time, so that a
// truncated stream gives all that it holds before its error.
func (f *inflater) beforePadding(limit uint) uint {
	const longestStep = 16
	if !f.ended {
		return limit
	}
	return max(f.at+longestStep, f.end) - longestStep
}

// topUp brings the bit buffer to at least 56 bits.
func (w *workspace) topUp(bits uint64, count, at uint) (uint64, uint, uint) {
	return bits | w.word(at)<<(count&63), count | 56, at + (63-count)>>3
}

func (f *inflater) decodeCodes(limit uint) (err error) {
	bits, count, at, to := f.bits, f.bitCount, f.at, f.written
	first := to - f.history
	for at <= limit && to < outputEnd-overshoot {
		bits, count, at = f.topUp(bits, count, at)
		e := f.lengths.quick(bits)
		if e&isLiteral != 0 {
			f.data[to], to, bits, count = byte(e>>16), to+1, bits>>e.size(), count-e.size()
			e = f.lengths.quick(bits)
			if e&isLiteral != 0 {
				f.data[to], to, bits, count = byte(e>>16), to+1, bits>>e.size(), count-e.size()
				continue
			}
			bits, count, at = f.topUp(bits, count, at)
		}
		if e&isUnusual != 0 {
			e = f.lengths.slow(bits)
			if e&isLiteral != 0 {
				f.data[to], to, bits, count = byte(e>>16), to+1, bits>>e.size(), count-e.size()
				continue
			}
			if e&isUnusual != 0 {
				bits, count, f.inCodes = bits>>e.size(), count-e.size(), false
				if e&endOfBlock != endOfBlock {
					err = errCode
				}
				break
			}
		}
		length := e.value(bits)
		bits, count = bits>>e.size(), count-e.size()
		e = f.distances.quick(bits)
		if e&isUnusual != 0 {
			e = f.distances.slow(bits)
			if e&isUnusual != 0 {
				err = errCode
				break
			}
		}
		back := e.value(bits)
		bits, count = bits>>e.size(), count-e.size()
		if back > to-first {
			err = errDistance
			break
		}
		f.move16(to, to-back)
		f.move16(to+16, to+16-back)
		if length > min(back, 32) {
			f.repeat(to, back, length)
		}
		to += length
	}
	f.bits, f.bitCount, f.at, f.written = bits, count, at, to
	return err
}

func (f *inflater) readBits(n uint) int {
	f.bits, f.bitCount, f.at = f.topUp(f.bits, f.bitCount, f.at)
	value := f.bits & (1<<n - 1)
	f.bits, f.bitCount = f.bits>>n, f.bitCount-n
	return int(value)
}

func (f *inflater) readBlockHeader() error {
	const storedBlock, fixedCodes, ownCodes = 0, 1, 2
	f.isLast = f.readBits(1) == 1
	switch f.readBits(2) {
	case storedBlock:
		f.at, f.bits, f.bitCount = f.at-f.bitCount/8+4, 0, 0
		size := binary.LittleEndian.Uint16(f.data[f.at-4:])
		f.stored = uint(size)
		if ^size == binary.LittleEndian.Uint16(f.data[f.at-2:]) {
			return nil
		}
	case fixedCodes:
		return f.useCodes(fixedLengths(), mostSymbols)
	case ownCodes:
		return f.readCodes()
	}
	return errBlockHeader
}

var fixedLengths = sync.OnceValue(func() (lengths []uint8) {
	for _, run := range [...][2]uint8{{144, 8}, {112, 9}, {24, 7}, {8, 8}, {32, 5}} {
		for range run[0] {
			lengths = append(lengths, run[1])
		}
	}
	return lengths
})

// useCodes takes the code lengths of so many literals and lengths, and then of the distances.
func (f *inflater) useCodes(lengths []uint8, literals int) error {
	if !f.lengths.build(lengths[:literals], literalOrLength) || !f.distances.build(lengths[literals:], distance) {
		return errBlockHeader
	}
	f.inCodes = true
	return nil
}

// readCodes reads a block's code lengths, which are themselves in a code.
func (f *inflater) readCodes() error {
	literals, distances, given := 257+f.readBits(5), 1+f.readBits(5), 4+f.readBits(4)
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var outer [len(order)]uint8
	for _, symbol := range order[:given] {
		outer[symbol] = uint8(f.readBits(3))
	}
	if literals > 286 || distances > 30 || !f.lengths.build(outer[:], codeLength) {
		return errBlockHeader
	}
	lengths := make([]uint8, 0, 512)
	for len(lengths) < literals+distances {
		f.bits, f.bitCount, f.at = f.topUp(f.bits, f.bitCount, f.at)
		e := f.lengths.quick(f.bits)
		f.readBits(e.size())
		length, times := uint8(e>>16), 1
		switch {
		case e&isUnusual != 0, length == 16 && len(lengths) == 0:
			return errBlockHeader
		case length == 16:
			length, times = lengths[len(lengths)-1], 3+f.readBits(2)
		case length == 17:
			length, times = 0, 3+f.readBits(3)
		case length == 18:
			length, times = 0, 11+f.readBits(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	if len(lengths) > literals+distances {
		return errBlockHeader
	}
	return f.useCodes(lengths, literals)
}

// idleInflaters spare each member of a zip archive a workspace of its own.
var idleInflaters = sync.Pool{New: func() any { return new(inflater) }}

// Inflate returns what a bare deflate stream holds. It must be closed, once.
func Inflate(stream io.Reader) io.ReadCloser {
	f := idleInflaters.Get().(*inflater)
	f.reset(stream)
	f.start()
	return f
}

func (f *inflater) Read(p []byte) (int, error) { return f.deliver(p, deflateHistory, f.decode) }

func (f *inflater) Close() error {
	f.from = nil
	idleInflaters.Put(f)
	return nil
}
