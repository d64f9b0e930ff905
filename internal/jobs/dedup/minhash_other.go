//go:build !amd64

package dedup

func lower(least, multipliers []uint32, runs []uint64) { lowerPlainly(least, multipliers, runs) }
