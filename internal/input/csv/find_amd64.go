package csv

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

// findBlocks is findPlainly for the first done bytes of data.
func findBlocks(found []uint32, data []byte, base uint32, wanted targets) (count, done int) {
	done = len(data) &^ 63
	if done == 0 || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 {
		return 0, 0
	}
	return findAVX2(&found[0], &data[0], done, base, binary.LittleEndian.Uint32(wanted[:])), done
}

//go:noescape
func findAVX2(found *uint32, data *byte, size int, base, wanted uint32) (count int)
