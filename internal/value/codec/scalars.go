package codec

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// An integer's first byte is zeroMark plus the number of bytes that follow or,
// if it is negative, one less than zeroMark minus that number.
const zeroMark = 0x80

// AppendInt appends an integer as keys hold it.
func AppendInt(buffer []byte, n int64) []byte {
	if n >= 0 {
		return appendUint(buffer, uint64(n))
	}
	size := (bits.Len64(uint64(^n)) + 7) / 8
	return appendLowBytes(append(buffer, byte(zeroMark-1-size)), uint64(n), size)
}

// IntSize returns the length of the integer that starts encoded.
func IntSize(encoded []byte) int { return integerSize(encoded[0]) }

func appendUint(buffer []byte, n uint64) []byte {
	size := (bits.Len64(n) + 7) / 8
	return appendLowBytes(append(buffer, byte(zeroMark+size)), n, size)
}

func appendLowBytes(buffer []byte, n uint64, size int) []byte {
	return binary.BigEndian.AppendUint64(buffer, n<<(64-8*size))[:len(buffer)+size]
}

func integerSize(first byte) int {
	if first >= zeroMark {
		return 1 + int(first-zeroMark)
	}
	return int(zeroMark - first)
}

func cutInteger(data []byte, flip byte) (n uint64, rest []byte) {
	first := data[0] ^ flip
	if first < zeroMark {
		n = math.MaxUint64
	}
	size := integerSize(first)
	for _, b := range data[1:size] {
		n = n<<8 | uint64(b^flip)
	}
	return n, data[size:]
}

const signBit = 1 << 63

// appendFloat gives a key one zero and one NaN, which sorts last.
func appendFloat(buffer []byte, x float64, key bool) []byte {
	pattern := math.Float64bits(x)
	if key && x == 0 {
		pattern = 0
	} else if key && math.IsNaN(x) {
		pattern = math.Float64bits(math.NaN()) &^ signBit
	}
	return binary.BigEndian.AppendUint64(buffer, pattern^(uint64(int64(pattern)>>63)|signBit))
}

func readFloat(data []byte, flip byte) float64 {
	pattern := binary.BigEndian.Uint64(data) ^ uint64(int8(flip))
	return math.Float64frombits(pattern ^ (uint64(int64(^pattern)>>63) | signBit))
}

const escapeMark = 0x01

func appendEscaped(buffer []byte, text string) []byte {
	start := 0
	for at := range len(text) {
		if text[at] <= escapeMark {
			buffer = append(append(buffer, text[start:at]...), escapeMark, text[at]+1)
			start = at + 1
		}
	}
	return append(append(buffer, text[start:]...), endMark)
}

// unescape allocates only if the text is descending or has escapes.
func unescape(text []byte, flip byte) []byte {
	if flip == 0 && bytes.IndexByte(text, escapeMark) < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for at := 0; at < len(text); at++ {
		b := text[at] ^ flip
		if b == escapeMark {
			at++
			b = (text[at] ^ flip) - 1
		}
		plain = append(plain, b)
	}
	return plain
}

// cutText returns a string field as it is stored, and what follows it.
func (f *field) cutText(data []byte) (text, rest []byte) {
	switch {
	case f.bare:
		return data, nil
	case f.ordered:
		end := bytes.IndexByte(data, endMark^f.flip)
		return data[:end], data[end+1:]
	}
	length, size := binary.Uvarint(data)
	return data[size:][:length], data[size:][length:]
}
