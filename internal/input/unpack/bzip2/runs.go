package bzip2

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

const ones = 0x0101010101010101

// runs is text in which four equal bytes are followed by the number of further ones.
type runs struct {
	packed []byte
	last   byte
	seen   int // how many times last has just come
	owed   int // repeats of last that are not given yet
}

func (r *runs) isEmpty() bool { return len(r.packed) == 0 && r.owed == 0 }

func (r *runs) expand(into []byte) (n int) {
	for n < len(into) && !r.isEmpty() {
		switch {
		case r.owed > 0:
			repeats := into[n:min(n+r.owed, len(into))]
			for i := range repeats {
				repeats[i] = r.last
			}
			n, r.owed = n+len(repeats), r.owed-len(repeats)
		case r.seen == 4:
			r.owed, r.seen, r.packed = int(r.packed[0]), 0, r.packed[1:]
		case r.seen > 0 && r.packed[0] == r.last:
			into[n] = r.last
			n, r.seen, r.packed = n+1, r.seen+1, r.packed[1:]
		default:
			plain := beforeRun(r.packed, len(into)-n-1) + 1
			copy(into[n:], r.packed[:plain])
			n, r.last, r.seen, r.packed = n+plain, r.packed[plain-1], 1, r.packed[plain:]
		}
	}
	return n
}

// beforeRun returns how many of the first bytes, up to most, start no run. It may count too few,
// but never stops among equal bytes that it has begun to count.
func beforeRun(text []byte, most int) (count int) {
	for ; count+8 <= most && count+11 <= len(text); count += 8 {
		next := text[count : count+11]
		word := binary.LittleEndian.Uint64(next)
		differs := word ^ binary.LittleEndian.Uint64(next[1:]) | (word ^ binary.LittleEndian.Uint64(next[2:])) |
			(word ^ binary.LittleEndian.Uint64(next[3:]))
		if same := (differs - ones) &^ differs & (0x80 * ones); same != 0 {
			return count + bits.TrailingZeros64(same)/8
		}
	}
	for count > 0 && text[count] == text[count-1] {
		count--
	}
	return count
}

// checksumOf needs a buffer of whole words. bzip2's CRC is the mirror image of the one
// that processors compute.
func checksumOf(text runs, buffer []byte) (sum uint32) {
	for !text.isEmpty() {
		n := text.expand(buffer)
		for at := 0; at < n; at += 8 {
			binary.BigEndian.PutUint64(buffer[at:], bits.Reverse64(binary.LittleEndian.Uint64(buffer[at:])))
		}
		sum = crc32.Update(sum, crc32.IEEETable, buffer[:n])
	}
	return bits.Reverse32(sum)
}
