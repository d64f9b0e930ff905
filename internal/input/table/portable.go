//go:build !amd64

package table

import "github.com/rankfold/rankfold/internal/value/decimal"

func findBlocks([]uint32, []byte, uint32, targets) (count, done int) { return 0, 0 }

func parseShort([]decimal.Fixed, *Batch, decimal.Mark) (done int, allFixed bool) { return 0, true }

func (p *plainRows) cut() { p.cutPortably() }
