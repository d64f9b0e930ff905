//go:build !amd64

package record

import (
	"github.com/rankfold/rankfold/internal/value/decimal"
)

func parseShort([]decimal.Fixed, *Batch, decimal.Mark) (done int, allFixed bool) { return 0, true }
