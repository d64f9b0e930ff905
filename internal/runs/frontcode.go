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
	for _, column := range c.all() {
		*column = slices.Grow((*column)[:0], 2*len(block)+stride)
	}
	last := c.splitUpTo(block, place{}, min(trialBytes, len(block)))
	if !insist && len(c.heads)+len(c.suffixes)+len(c.values) > last.end-last.end/3 {
		return false
	}
	c.splitUpTo(block, last, len(block))
	return true
}

func (c *columns) splitUpTo(block []byte, last place, limit int) place {
	for last.end < limit {
		key, value, end := recordAt(block, last.end)
		shared := sharedLength(block[last.key:last.value], block[key:value])
		c.suffixes = append(c.suffixes, block[key+shared:value]...)
		head, rest := uint16(shared), value-key-shared
		if !bytes.Equal(block[value:end], block[last.value:last.end]) {
			head |= valueDiffers
			c.values = appendValue(c.values, block[value:end])
		}
		if rest <= longestInHead && end-value == last.end-last.value {
			c.heads = binary.LittleEndian.AppendUint16(c.heads, head|uint16(rest)<<8)
		} else {
			c.heads = appendLengths(binary.LittleEndian.AppendUint16(c.heads, head|lengthsFollow), rest, end-value)
		}
		last = place{key, value, end}
		if end-value == 8 {
			last = c.splitCounts(block[:limit], last)
		}
	}
	return last
}

func sharedLength(a, b []byte) (n int) {
	limit := min(len(a), len(b), longestInHead)
	for ; n+8 <= limit; n += 8 {
		if differ := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func appendValue(values, value []byte) []byte {
	if !holdsNumbers(len(value)) {
		return append(values, value...)
	}
	for ; len(value) > 0; value = value[8:] {
		var coded [9]byte
		values = append(values, coded[:putWord(&coded, binary.LittleEndian.Uint64(value))]...)
	}
	return values
}

// putWord returns how much of coded the word takes.
func putWord(coded *[9]byte, word uint64) int {
	zeros := bits.TrailingZeros64(word) >> 3 & 7
	word >>= 8 * zeros
	kept := (bits.Len64(word) + 7) >> 3
	coded[0] = byte(zeros<<4 | kept)
	binary.LittleEndian.PutUint64(coded[1:], word)
	return 1 + kept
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
	*buffer = slices.Grow((*buffer)[:0], length+2*binary.MaxVarintLen32)
	block = (*buffer)[:length]
	var last place
	for len(c.heads) >= 2 {
		flags, headLength := int(binary.LittleEndian.Uint16(c.heads)), 2
		shared, rest, valueLength := flags&longestInHead, flags>>8, last.end-last.value
		if flags&lengthsFollow != 0 {
			rest, valueLength, headLength = longLengths(c.heads, 2)
		}
		key := len(appendLengths(block[:last.end], shared+rest, valueLength))
		value, end := key+shared+rest, key+shared+rest+valueLength
		if headLength > len(c.heads) || shared > last.value-last.key || rest > len(c.suffixes) || end > length {
			return nil, 0, ErrDamaged
		}
		copy(block[key:], block[last.key:last.key+shared])
		copy(block[key+shared:], c.suffixes[:rest])
		c.heads, c.suffixes = c.heads[headLength:], c.suffixes[rest:]
		whole := valueLength == last.end-last.value
		if flags&valueDiffers != 0 {
			c.values, whole = takeValue(block[value:end], c.values)
		} else {
			copy(block[value:end], block[last.value:])
		}
		if !whole {
			return nil, 0, ErrDamaged
		}
		var counts int
		last, counts = c.joinCounts(block, place{key, value, end})
		records += 1 + counts
	}
	if last.end != length || records == 0 || len(c.heads)+len(c.suffixes)+len(c.values) > 0 {
		return nil, 0, ErrDamaged
	}
	return block, records, nil
}
