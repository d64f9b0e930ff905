// Package shortkey holds a text of up to 23 bytes in three words, so that a hash
// table can load, hash and compare it with no branch on its length.
package shortkey

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Size is the least length of a text that is not short.
const Size = 24

// Key has a short text's bytes, then zeros, and its length plus one in the last
// byte. The supported processors are little-endian.
type Key struct{ a, b, c uint64 }

// masks[n] keeps the first n bytes.
var masks = func() (masks [Size]Key) {
	for n := range masks {
		mask := func(from int) uint64 { return 1<<(8*min(max(n-from, 0), 8)) - 1 }
		masks[n] = Key{mask(0), mask(8), mask(16)}
	}
	return masks
}()

// Load returns the key of a window's first bytes. Length must be below Size.
//
//go:nocheckptr
//go:norace
func Load(window *[Size]byte, length int) Key {
	words, mask := (*Key)(unsafe.Pointer(window)), &masks[length]
	return Key{words.a & mask.a, words.b & mask.b, words.c&mask.c | uint64(length+1)<<56}
}

// Of returns the key of any text. That of a long one is only its hash, so the
// caller must keep the text and compare it.
func Of(text []byte) Key {
	if len(text) >= Size {
		return Key{a: xxh3.Hash(text), c: math.MaxUint64}
	}
	var padded [Size]byte
	return Load(&padded, copy(padded[:], text))
}

// IsZero reports whether the key is that of no text.
func (k *Key) IsZero() bool { return k.c == 0 }

// Text returns the bytes of a short key.
func (k *Key) Text() []byte { return (*[Size]byte)(unsafe.Pointer(k))[:k.c>>56-1] }

// Equals is ==, with no branch for each word.
func (k Key) Equals(other Key) bool { return (k.a^other.a)|(k.b^other.b)|(k.c^other.c) == 0 }

// Hash is best in its high bits.
func (k Key) Hash() uint64 {
	high, low := bits.Mul64(k.a^0x9e3779b97f4a7c15, k.b^bits.RotateLeft64(k.c, 29)^0xe7037ed1a0b428db)
	return (high ^ low) * 0x9e3779b97f4a7c15
}
