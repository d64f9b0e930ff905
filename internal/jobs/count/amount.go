package count

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
)

const amountSize = 8

// Summed is the order of records whose values are rows of amounts, which are
// added up column by column.
var Summed = engine.Order{Combine: addAmounts}

// AppendAmount adds an amount to a value.
func AppendAmount(value []byte, n uint64) []byte { return binary.LittleEndian.AppendUint64(value, n) }

// Amount returns the first amount of a value.
func Amount(value []byte) uint64 { return binary.LittleEndian.Uint64(value) }

func addAmounts(_, total, value []byte) []byte {
	for at := 0; at < len(total); at += amountSize {
		binary.LittleEndian.PutUint64(total[at:], Amount(total[at:])+Amount(value[at:]))
	}
	return total
}
