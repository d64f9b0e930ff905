package tokens

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// keySize is the longest token that a slot holds.
const keySize = 24

// slot is a token, padded with zeros, and a number: the token's hash in a
// batch, and its count or id in a table.
type slot struct {
	key   [keySize]byte
	value uint64
}

// fitsSlot reports whether a token can be a key, in which a zero byte is padding.
func fitsSlot(token []byte) bool { return len(token) <= keySize && bytes.IndexByte(token, 0) < 0 }

// setToken makes s the key of a token that fits, without its hash.
func (s *slot) setToken(token []byte) {
	*s = slot{}
	copy(s.key[:], token)
}

func (s *slot) token() []byte {
	if end := bytes.IndexByte(s.key[:], 0); end >= 0 {
		return s.key[:end]
	}
	return s.key[:]
}

func (s *slot) word(i int) uint64 { return binary.LittleEndian.Uint64(s.key[8*i:]) }

// plainSize returns the size of a token of small ASCII letters and digits, which
// is one word as it stands, or else 0.
func (s *slot) plainSize() int {
	for i := range keySize / 8 {
		x := s.word(i)
		if (x|unplainBytes(x))&(0x80*eachByte) != 0 {
			return 0
		}
		if x>>56 == 0 {
			return 8*i + (bits.Len64(x)+7)>>3
		}
	}
	return keySize
}

// alphanumericSize is plainSize for a rule that keeps capitals.
func (s *slot) alphanumericSize() int {
	var lowered slot
	for i := range keySize / 8 {
		binary.LittleEndian.PutUint64(lowered.key[8*i:], s.word(i)|s.word(i)&(0x40*eachByte)>>1)
	}
	return lowered.plainSize()
}

const eachByte = 0x0101010101010101

// unplainBytes sets the top bit of each ASCII byte but 0, a to z and the digits.
func unplainBytes(x uint64) uint64 {
	digits := (x + (0x80-'0')*eachByte) &^ (x + (0x7F-'9')*eachByte)
	letters := (x + (0x80-'a')*eachByte) &^ (x + (0x7F-'z')*eachByte)
	return (x + 0x7F*eachByte) &^ (digits | letters)
}

func (s *slot) isEmpty() bool { return s.key[0] == 0 }

func hashAll(keys []slot) {
	for i := range keys {
		keys[i].value = hash(&keys[i])
	}
}

func hash(key *slot) uint64 {
	if useVectors {
		return hashAES(key)
	}
	high, low := bits.Mul64(key.word(0)^0xA0761D6478BD642F, key.word(1)^0xE7037ED1A0B428DB)
	high, low = bits.Mul64(high^low, key.word(2)^0x8EBC6AF09C88C6E3)
	return high ^ low
}
