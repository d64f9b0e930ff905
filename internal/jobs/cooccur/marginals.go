package cooccur

import (
	"math"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
)

// marginals are the sums that a measure of association sets a cell against. Every rank holds them all.
type marginals struct {
	budget        *memory.Budget
	rows, columns []float64 // by id; the columns are smoothed
	total         float64   // of the columns
}

func (o Options) needsMarginals() bool { return associations[o.Measure] != nil }

// sumMarginals makes a pass over the input if the measure needs one.
func (m *matrixJob) sumMarginals() (*marginals, error) {
	s := &marginals{budget: m.job.Memory()}
	if !m.needsMarginals() {
		return s, nil
	}
	s.grow(m.vocabulary.size())
	var total amount
	order := engine.Order{Combine: addMarginals, Describe: m.describe}
	sums := m.mapBatches(m.marginalsStage(), order, m.newMarginalCounter, m.marginalsOnGPU())
	err := sums.Broadcast(nil, func(key, value []byte) error {
		row, column := readMarginals(value)
		s.rows[leftOf(key)], s.columns[leftOf(key)] = row.Float(), column.Float()
		total = total.Plus(column)
		return nil
	})
	s.finish(total, m.Smoothing)
	return s, err
}

func (s *marginals) grow(words int) {
	s.rows, s.columns = grown(s.budget, s.rows, words), grown(s.budget, s.columns, words)
}

// grown lengthens values from memory.Alloc to a size.
func grown[T any](budget *memory.Budget, values []T, size int) []T {
	if size > cap(values) {
		values = memory.Resize(budget, values, max(size, 2*cap(values)))
	}
	return values[:max(size, len(values))]
}

func (s *marginals) close() {
	memory.Free(s.budget, s.rows)
	memory.Free(s.budget, s.columns)
}

func (m *matrixJob) newMarginalCounter(t *engine.Task) counter {
	var key, value []byte
	return counter{emittingBatch, func(tokens []uint32) error {
		m.window.eachMarginal(tokens, func(id uint32, row, column amount) {
			key, value = appendRowKey(key[:0], id), appendAmount(appendAmount(value[:0], row), column)
			t.Emit(key, value)
		})
		return t.Err()
	}}
}

func readMarginals(value []byte) (row, column amount) {
	row, value = readAmount(value)
	column, _ = readAmount(value)
	return row, column
}

func addMarginals(_, total, value []byte) []byte {
	row, column := readMarginals(total)
	moreRow, moreColumn := readMarginals(value)
	return appendAmount(appendAmount(total[:0], row.Plus(moreRow)), column.Plus(moreColumn))
}

// finish sets the total, and raises the columns to a power.
func (s *marginals) finish(total amount, power float64) {
	if power == 1 {
		s.total = total.Float()
		return
	}
	for id, sum := range s.columns {
		if sum > 0 {
			s.columns[id] = math.Pow(sum, power)
			s.total += s.columns[id]
		}
	}
}
