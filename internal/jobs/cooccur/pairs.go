package cooccur

import "github.com/rankfold/rankfold/internal/engine"

// emittingBatch is the batch size where the engine's table does the adding up,
// so that a larger batch would gain nothing.
const emittingBatch = 16 << 10

// pairMethod emits a record for each pair, which the task's hash table combines.
type pairMethod struct{ *matrixJob }

func (pairMethod) order() engine.Order { return engine.Order{Combine: addAmounts} }

func (m pairMethod) newCounter(t *engine.Task) counter {
	var key, value []byte
	emitPair := func(left, right uint32, weight uint64) {
		key, value = appendCellKey(key[:0], left, right), appendAmount(value[:0], amount{Low: weight})
		t.Emit(key, value)
	}
	emitRowSum := func(left uint32, row, _ amount) {
		if !row.IsZero() {
			key, value = appendRowKey(key[:0], left), appendAmount(value[:0], row)
			t.Emit(key, value)
		}
	}
	return counter{emittingBatch, func(tokens []uint32) error {
		if m.Measure == Relative {
			m.window.eachMarginal(tokens, emitRowSum)
		}
		m.window.eachPair(tokens, emitPair)
		return t.Err()
	}}
}

// read never holds a row: its sum sorts before its cells.
func (pairMethod) read(in *engine.Records, out *cellWriter) {
	for in.Next() {
		sum, _ := readAmount(in.Value())
		if key := in.Key(); isRowKey(key) {
			out.rowSum = sum.Float()
		} else {
			out.add(leftOf(key), rightOf(key), sum)
		}
	}
}
