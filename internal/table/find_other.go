//go:build !amd64

package table

func findBlocks([]uint32, []byte, uint32, targets) (count, done int) { return 0, 0 }
