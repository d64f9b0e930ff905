package cooccur

import (
	"math"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
)

// marginals are the sums that PMI sets a cell against. Every rank holds them all.
type marginals struct {
	budget        *memory.Budget
	rows, columns []float64 // by id; the columns are smoothed
	total         float64   // of the columns
}

func (o Options) needsMarginals() bool { return o.Measure == PMI || o.Measure == PositivePMI }

// sumMarginals makes a pass over the input if the measure needs one.
func (m *matrixJob) sumMarginals() (*marginals, error) {
	s := &marginals{budget: m.job.Memory()}
	if !m.needsMarginals() {
		return s, nil
	}
	s.rows = memory.Alloc[float64](s.budget, m.vocabulary.size())
	s.columns = memory.Alloc[float64](s.budget, m.vocabulary.size())
	var total amount
	order := engine.Order{Combine: addMarginals, Describe: m.describe}
	sums := m.mapBatches(m.marginalsStage(), order, m.newMarginalCounter)
	err := sums.Broadcast(nil, func(key, value []byte) error {
		row, column := readMarginals(value)
		s.rows[leftOf(key)], s.columns[leftOf(key)] = row.float(), column.float()
		total = total.plus(column)
		return nil
	})
	s.total = total.float()
	if m.Smoothing != 1 {
		s.smooth(m.Smoothing)
	}
	return s, err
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
	return appendAmount(appendAmount(total[:0], row.plus(moreRow)), column.plus(moreColumn))
}

func (s *marginals) smooth(power float64) {
	s.total = 0
	for id, sum := range s.columns {
		if sum > 0 {
			s.columns[id] = math.Pow(sum, power)
			s.total += s.columns[id]
		}
	}
}

// pmi is exactly 0 for a cell that is just what chance predicts, since the two
// equal products round alike.
func (s *marginals) pmi(left, right uint32, cell float64) float64 {
	ratio := cell * s.total / (s.rows[left] * s.columns[right])
	if ratio > 1 && ratio < 2 { // here Log2 would subtract from 1, and lose digits
		return math.Log(ratio) * math.Log2E
	}
	return math.Log2(ratio)
}
