package json

import (
	"math/bits"
	"sync"

	"golang.org/x/sys/cpu"
)

// shuffleTable lists, for each choice among 8 bytes, the indexes of those chosen.
type shuffleTable [256][8]byte

// shuffles is nil on a processor without the instructions.
var shuffles = sync.OnceValue(func() *shuffleTable {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2 {
		return nil
	}
	table := new(shuffleTable)
	for choice := range table {
		for i, left := 0, uint(choice); left != 0; i, left = i+1, left&(left-1) {
			table[choice][i] = byte(bits.TrailingZeros(left))
		}
	}
	return table
})

// unescapeFast decodes the start of a string's content. It stops at a quote, a
// control character, an unusual escape, or near the end of dst or src.
func unescapeFast(dst, src []byte) (written, read int) {
	const step = 64
	size, table := min(len(dst), len(src))-step, shuffles()
	if size <= 0 || table == nil {
		return 0, 0
	}
	return unescapeAVX2(&dst[0], &src[0], size, table)
}

//go:noescape
func unescapeAVX2(dst, src *byte, size int, shuffles *shuffleTable) (written, read int)
