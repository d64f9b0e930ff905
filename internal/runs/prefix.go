package runs

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Front coding takes a block apart into three columns:
//
//	heads     for each record: how much its key shares with the one before (7 bits),
//	          whether its value differs (1 bit), the length of the rest of the key
//	          (7 bits), and whether the value's length differs (1 bit). If that is so,
//	          or the rest does not fit, the bit is set and both follow as uvarints.
//	suffixes  the rest of each key
//	values    each value that differs from the one before
//
// A value of a few 8-byte words is taken for numbers. Each word is a byte with the
// counts of its leading zero bytes and of the bytes kept (4 bits each), and then those.
type columns struct{ heads, suffixes, values []byte }

const (
	longestInHead  = 0x7f
	valueDiffers   = 0x80
	lengthsFollow  = 0x8000
	longestNumbers = 64
	// trialBytes of a block show whether front coding is worth its time.
	trialBytes = 2 << 10
	// stride is copied at once, whatever the length, which is quicker than a call.
	stride = 32
)

func (c *columns) all() [3]*[]byte { return [...]*[]byte{&c.heads, &c.suffixes, &c.values} }

func holdsNumbers(length int) bool { return length%8 == 0 && length <= longestNumbers }

// split fills the columns from a block. Unless told to insist, it gives up if the
// block's start does not shrink by a third.
func (c *columns) split(block []byte, insist bool) bool {
	heads, values := c.heads[:0], c.values[:0]
	suffixes := slices.Grow(c.suffixes[:0], len(block)+stride)[:len(block)+stride]
	trial := min(trialBytes, len(block))
	if insist {
		trial = len(block) + 1
	}
	var filled, lastKey, lastValue, lastEnd int
	for lastEnd < len(block) {
		var key, value, end int
		if keyLength, valueLength := int(block[lastEnd]), int(block[lastEnd+1]); keyLength|valueLength < 0x80 {
			key, value, end = lastEnd+2, lastEnd+2+keyLength, lastEnd+2+keyLength+valueLength
		} else {
			key, value, end = recordAt(block, lastEnd)
		}
		shared := 0
		if key+stride <= len(block) {
			shared = sharedInStride((*[stride]byte)(block[lastKey:]), (*[stride]byte)(block[key:]))
		}
		limit := min(lastValue-lastKey, value-key, longestInHead)
		if shared%stride == 0 {
			for shared < limit && block[lastKey+shared] == block[key+shared] {
				shared++
			}
		}
		shared = min(shared, limit)
		rest := value - key - shared
		if rest <= stride && key+shared+stride <= len(block) {
			copyStride((*[stride]byte)(suffixes[filled:]), (*[stride]byte)(block[key+shared:]))
		} else {
			copy(suffixes[filled:], block[key+shared:value])
		}
		filled += rest
		head := uint16(shared)
		if !sameValue(block[value:end], block[lastValue:lastEnd]) {
			head |= valueDiffers
			values = appendValue(values, block[value:end])
		}
		if rest <= longestInHead && end-value == lastEnd-lastValue {
			heads = binary.LittleEndian.AppendUint16(heads, head|uint16(rest)<<8)
		} else {
			heads = appendLengths(binary.LittleEndian.AppendUint16(heads, head|lengthsFollow), rest, end-value)
		}
		if end >= trial {
			if len(heads)+filled+len(values) > end-end/3 {
				return false
			}
			trial = len(block) + 1
		}
		lastKey, lastValue, lastEnd = key, value, end
	}
	*c = columns{heads, suffixes[:filled], values}
	return true
}

// sharedInStride has no branch, since the processor could not foresee it.
func sharedInStride(a, b *[stride]byte) int {
	same := func(at int) int {
		return bits.TrailingZeros64(binary.LittleEndian.Uint64(a[at:])^binary.LittleEndian.Uint64(b[at:])) >> 3
	}
	first, second, third := same(0), same(8), same(16)
	return first + first>>3*(second+second>>3*(third+third>>3*same(24)))
}

// copyStride goes by halves, which the compiler moves without a call.
func copyStride(to, from *[stride]byte) {
	const half = stride / 2
	*(*[half]byte)(to[:]) = [half]byte(from[:])
	*(*[half]byte)(to[half:]) = [half]byte(from[half:])
}

func sameValue(a, b []byte) bool {
	if len(a) == 8 && len(b) == 8 {
		return [8]byte(a) == [8]byte(b)
	}
	return bytes.Equal(a, b)
}

func appendValue(values, value []byte) []byte {
	if !holdsNumbers(len(value)) {
		return append(values, value...)
	}
	for ; len(value) > 0; value = value[8:] {
		word := binary.LittleEndian.Uint64(value)
		zeros := bits.TrailingZeros64(word) / 8 % 8
		word >>= 8 * zeros
		kept := (bits.Len64(word) + 7) / 8
		values = binary.LittleEndian.AppendUint64(append(values, byte(zeros<<4|kept)), word)
		values = values[:len(values)-8+kept]
	}
	return values
}

// takeValue fills value from the start of values, and returns what follows.
func takeValue(value, values []byte) (rest []byte, ok bool) {
	if !holdsNumbers(len(value)) {
		n := copy(value, values)
		return values[n:], n == len(value)
	}
	for ; len(value) > 0; value = value[8:] {
		if len(values) == 0 {
			return nil, false
		}
		zeros, kept := int(values[0]>>4), int(values[0]&15)
		if zeros+kept > 8 || kept >= len(values) {
			return nil, false
		}
		var word uint64
		for i := kept; i > 0; i-- {
			word = word<<8 | uint64(values[i])
		}
		binary.LittleEndian.PutUint64(value, word<<(8*zeros))
		values = values[1+kept:]
	}
	return values, true
}

// join makes the block of that length again in *buffer, and counts its records.
func (c columns) join(buffer *[]byte, length int) (block []byte, records int, err error) {
	const slack = stride + 2*binary.MaxVarintLen32
	*buffer = slices.Grow((*buffer)[:0], length+slack)
	block = (*buffer)[:length+slack]
	heads, suffixes, values := c.heads, c.suffixes, c.values
	var head, suffix, end, lastKey, lastValue, keyLength, valueLength int
	for ; head+2 <= len(heads); records++ {
		flags := int(binary.LittleEndian.Uint16(heads[head:]))
		shared, rest := flags&longestInHead, flags>>8
		head += 2
		if flags&lengthsFollow != 0 {
			lastLength := valueLength
			rest, valueLength, head = longLengths(heads, head)
			if valueLength != lastLength && flags&valueDiffers == 0 {
				return nil, 0, ErrDamaged
			}
		}
		if shared > keyLength || suffix+rest > len(suffixes) {
			return nil, 0, ErrDamaged
		}
		keyLength = shared + rest
		key := end + 2
		if keyLength|valueLength < 0x80 {
			block[end], block[end+1] = byte(keyLength), byte(valueLength)
		} else {
			key = len(appendLengths(block[:end], keyLength, valueLength))
		}
		value := key + keyLength
		end = value + valueLength
		if end > length {
			return nil, 0, ErrDamaged
		}
		// What a stride copies too much is written over by what comes next.
		if shared|rest < stride && suffix+stride <= len(suffixes) {
			copyStride((*[stride]byte)(block[key:]), (*[stride]byte)(block[lastKey:]))
			copyStride((*[stride]byte)(block[key+shared:]), (*[stride]byte)(suffixes[suffix:]))
		} else {
			copy(block[key:], block[lastKey:lastKey+shared])
			copy(block[key+shared:], suffixes[suffix:suffix+rest])
		}
		switch {
		case flags&valueDiffers != 0:
			var ok bool
			if values, ok = takeValue(block[value:end], values); !ok {
				return nil, 0, ErrDamaged
			}
		case valueLength == 8:
			*(*[8]byte)(block[value:]) = [8]byte(block[lastValue:])
		default:
			copy(block[value:end], block[lastValue:])
		}
		suffix, lastKey, lastValue = suffix+rest, key, value
	}
	if end != length || records == 0 || head != len(heads) || suffix != len(suffixes) || len(values) > 0 {
		return nil, 0, ErrDamaged
	}
	return block[:length], records, nil
}
