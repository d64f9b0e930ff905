package stats

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// tag is a short name's bytes, then zeros, and its length in the last byte. For
// a longer name it is a hash.
type tag struct{ a, b, c uint64 }

const tagSize = 24

// tagMasks[n] keeps the first n bytes. No branch on the length is needed.
var tagMasks = func() (masks [tagSize]tag) {
	for n := range masks {
		mask := func(from int) uint64 { return 1<<(8*min(max(n-from, 0), 8)) - 1 }
		masks[n] = tag{mask(0), mask(8), mask(16)}
	}
	return masks
}()

// shortTag returns the tag of the first size bytes of text.
func shortTag(text *[tagSize]byte, size int) tag {
	mask := &tagMasks[size]
	return tag{
		binary.LittleEndian.Uint64(text[:]) & mask.a,
		binary.LittleEndian.Uint64(text[8:]) & mask.b,
		binary.LittleEndian.Uint64(text[16:])&mask.c | uint64(size)<<56,
	}
}

func tagOf(name []byte) tag {
	if len(name) >= tagSize {
		return tag{a: xxh3.Hash(name), c: math.MaxUint64}
	}
	var padded [tagSize]byte
	return shortTag(&padded, copy(padded[:], name))
}

func (t tag) home() uint16 {
	high, low := bits.Mul64(t.a^0x9E3779B97F4A7C15, t.b^t.c^0xC2B2AE3D27D4EB4F)
	return uint16((high ^ low) * 0x9E3779B97F4A7C15 >> (64 - slotBits))
}

func (t tag) equals(u tag) bool { return (t.a^u.a)|(t.b^u.b)|(t.c^u.c) == 0 }
