package stats

import (
	"errors"
	"fmt"
	"math"

	"github.com/rankfold/rankfold/internal/decimal"
	"github.com/rankfold/rankfold/internal/jobs/cells"
	"github.com/rankfold/rankfold/internal/table"
	"github.com/rankfold/rankfold/mapreduce"
)

// mapper maps one split.
type mapper struct {
	keys    []int
	value   int
	name    string // of the value's column
	missing cells.Missing
	emit    func([]byte, summary)

	recent *cache
	key    []byte
	number decimal.Number
}

func (m *mapper) add(row mapreduce.Row) error {
	cell := row.Trimmed(m.value)
	if m.missing != nil && m.missing.Has(cell) {
		return m.addNoValue(row)
	}
	if err := m.number.Parse(cell, decimal.Mark(row.DecimalMark(m.value))); err != nil {
		if (cells.Missing{"NA", "NULL"}).Has(cell) {
			return m.addNoValue(row)
		}
		return m.refuse(row, err)
	}
	term, nearest, isUsual := m.number.Usual()
	if !isUsual {
		return m.addTerms(row)
	}
	m.addSummary(row, 0, 1, term, nearest, nearest)
	return nil
}

func (m *mapper) addNoValue(row mapreduce.Row) error {
	m.addSummary(row, 0, 0, decimal.Sum{}, math.Inf(1), math.Inf(-1))
	return nil
}

func (m *mapper) addTerms(row mapreduce.Row) error {
	nearest := m.number.Float()
	if math.IsInf(nearest, 0) {
		return m.refuse(row, errTooLarge)
	}
	for i := range m.number.Terms() {
		band, term := m.number.Term(i)
		m.addSummary(row, band, int64(1-min(i, 1)), term, nearest, nearest)
	}
	return nil
}

// addSummary takes a summary field by field, which keeps it in registers.
func (m *mapper) addSummary(row mapreduce.Row, band decimal.Band, count int64, sum decimal.Sum, least, greatest float64) {
	if band == 0 && m.recent.pays() {
		var name []byte
		if len(m.keys) == 1 {
			name = row.Trimmed(m.keys[0])
		} else {
			m.key = cells.AppendKey(m.key[:0], row, m.keys)
			name = m.key
		}
		if total := m.recent.find(name); total != nil {
			total.add(count, sum, least, greatest)
			return
		}
	}
	m.key = append(cells.AppendKey(m.key[:0], row, m.keys), byte(band))
	m.emit(m.key, summary{count, sum, least, greatest})
}

func (m *mapper) close() error {
	for name, total := range m.recent.drain {
		if len(m.keys) == 1 {
			m.key = cells.AppendKeyCell(m.key[:0], name)
		} else {
			m.key = append(m.key[:0], name...)
		}
		m.emit(append(m.key, 0), *total)
	}
	caches.Put(m.recent)
	return nil
}

var errTooLarge = errors.New("is too large for a 64-bit float")

func (m *mapper) refuse(row mapreduce.Row, cause error) error {
	if errors.Is(cause, decimal.ErrSyntax) {
		cause = fmt.Errorf("%w; if it stands for no value, name it with --missing", cause)
	}
	return row.Errorf("%s in column %q %w", table.Quote(row.Trimmed(m.value)), m.name, cause)
}
