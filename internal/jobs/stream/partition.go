package stream

import (
	"math"
	"unicode/utf16"
	"unicode/utf8"
)

// partitioner sends a key to the reducer that Hadoop would.
type partitioner struct {
	reducers  int
	byFields  bool // KeyFieldBasedPartitioner; otherwise HashPartitioner
	specs     []keySpec
	separator []byte
}

func (p *partitioner) of(key []byte) int {
	var hash int32
	switch {
	case !p.byFields:
		hash = hashBytes(1, key)
	case len(p.specs) == 0:
		for _, unit := range utf16.Encode([]rune(string(asJavaString(key)))) {
			hash = 31*hash + int32(unit)
		}
	default:
		key = asJavaString(key)
		for _, spec := range p.specs {
			selected, _ := spec.cut(key, p.separator)
			hash = hashBytes(hash, selected)
		}
	}
	return int(uint32(hash&math.MaxInt32) % uint32(p.reducers))
}

// hashBytes is Java's usual hash, in which bytes are signed.
func hashBytes(hash int32, data []byte) int32 {
	for _, b := range data {
		hash = 31*hash + int32(int8(b))
	}
	return hash
}

// asJavaString returns key as it is after a trip through a Java string: each
// broken sequence, as far as it goes, has become one U+FFFD.
func asJavaString(key []byte) []byte {
	if utf8.Valid(key) {
		return key
	}
	var mended []byte
	for len(key) > 0 {
		letter, size := utf8.DecodeRune(key)
		if letter == utf8.RuneError && size == 1 {
			for size < len(key) && !utf8.FullRune(key[:size+1]) {
				size++
			}
			for key[0] == 0xed && size < min(len(key), 3) && !utf8.RuneStart(key[size]) { // a surrogate
				size++
			}
		}
		mended, key = utf8.AppendRune(mended, letter), key[size:]
	}
	return mended
}
