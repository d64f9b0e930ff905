package dedup

import "golang.org/x/sys/cpu"

// lower is lowerPlainly for whole blocks.
func lower(least, multipliers []uint32, runs []uint64) {
	if !cpu.X86.HasAVX2 || len(runs) == 0 {
		lowerPlainly(least, multipliers, runs)
		return
	}
	for at := 0; at < len(least); at += blockSize {
		lowerBlock((*[blockSize]uint32)(least[at:]), (*[blockSize]uint32)(multipliers[at:]), &runs[0], len(runs))
	}
}

// lowerBlock needs at least one run.
//
//go:noescape
func lowerBlock(least, multipliers *[blockSize]uint32, runs *uint64, count int)
