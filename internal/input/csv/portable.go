//go:build !amd64

package csv

func findBlocks([]uint32, []byte, uint32, targets) (count, done int) { return 0, 0 }

func (p *plainRows) cut() { p.cutPortably() }
