package runs

import (
	"encoding/binary"
	"math/bits"
)

// These loops do what split and join do for a short key with one 8-byte number after
// another such, which is all that a count holds. They stop before any other record.

// window holds such a record, and what its strides reach.
const window = 0x100

// place is where the last record's key and value start, and where it ends.
type place struct{ key, value, end int }

// splitCounts needs the columns to have room for the whole block.
func (c *columns) splitCounts(block []byte, last place) place {
	if last.end-last.value != 8 || last.end+window > len(block) {
		return last
	}
	heads, suffixes, values := c.heads, c.suffixes, c.values
	lastKey, lastLength := (*[stride]byte)(block[last.key:]), last.value-last.key
	lastWord, end := binary.LittleEndian.Uint64(block[last.value:]), last.end
	for end+window <= len(block) {
		record := (*[window]byte)(block[end:])
		if binary.LittleEndian.Uint16(record[:])&0xff80 != 8<<8 {
			break
		}
		key, length := (*[stride]byte)(record[2:]), int(record[0]&0x7f)
		first, second, third := sameBytes(lastKey, key, 0), sameBytes(lastKey, key, 8), sameBytes(lastKey, key, 16)
		shared := first + first>>3*(second+second>>3*(third+third>>3*sameBytes(lastKey, key, 24)))
		shared = min(shared, length, lastLength)
		rest := length - shared
		if shared|rest >= stride {
			break
		}
		filled := len(suffixes)
		copyStride((*[stride]byte)(suffixes[filled:filled+stride]), (*[stride]byte)(record[2+shared&(stride-1):]))
		suffixes = suffixes[:filled+rest]
		head, word := uint16(shared|rest<<8), binary.LittleEndian.Uint64(record[2+length:])
		if word != lastWord {
			head |= valueDiffers
			filled = len(values)
			values = values[:filled+putWord((*[9]byte)(values[filled:filled+9]), word)]
		}
		filled = len(heads)
		heads = heads[:filled+2]
		binary.LittleEndian.PutUint16(heads[filled:], head)
		lastKey, lastLength, lastWord, end = key, length, word, end+2+length+8
	}
	*c = columns{heads, suffixes, values}
	return place{end - 8 - lastLength, end - 8, end}
}

func sameBytes(a, b *[stride]byte, at int) int {
	return bits.TrailingZeros64(binary.LittleEndian.Uint64(a[at:])^binary.LittleEndian.Uint64(b[at:])) >> 3
}

// joinCounts takes the records that it makes off the columns.
func (c *columns) joinCounts(block []byte, last place) (_ place, records int) {
	if last.end-last.value != 8 || last.end+window > len(block) {
		return last, 0
	}
	heads, suffixes, values := c.heads, c.suffixes, c.values
	lastKey, length := (*[stride]byte)(block[last.key:]), last.value-last.key
	word, end := binary.LittleEndian.Uint64(block[last.value:]), last.end
	var head, suffix int
	for ; head+2 <= len(heads) && suffix+stride <= len(suffixes) && end+window <= len(block); head += 2 {
		flags := int(binary.LittleEndian.Uint16(heads[head:]))
		shared, rest := flags&(stride-1), flags>>8&(stride-1)
		if flags&^valueDiffers != shared|rest<<8 || shared > length {
			break
		}
		if flags&valueDiffers != 0 {
			if len(values) < 9 || values[0] > 8 { // the word has leading zero bytes
				break
			}
			word = binary.LittleEndian.Uint64(values[1:]) & (1<<(8*values[0]) - 1)
			values = values[1+values[0]:]
		}
		record := (*[window]byte)(block[end:])
		key := (*[stride]byte)(record[2:])
		length = shared + rest
		copyStride(key, lastKey)
		copyStride((*[stride]byte)(record[2+shared:]), (*[stride]byte)(suffixes[suffix:]))
		binary.LittleEndian.PutUint16(record[:], uint16(length|8<<8))
		binary.LittleEndian.PutUint64(record[2+length:], word)
		lastKey, suffix, end = key, suffix+rest, end+2+length+8
	}
	*c = columns{heads[head:], suffixes[suffix:], values}
	return place{end - 8 - length, end - 8, end}, head / 2
}

// copyStride goes by halves, which the compiler moves without a call.
func copyStride(to, from *[stride]byte) {
	const half = stride / 2
	*(*[half]byte)(to[:]) = [half]byte(from[:])
	*(*[half]byte)(to[half:]) = [half]byte(from[half:])
}
