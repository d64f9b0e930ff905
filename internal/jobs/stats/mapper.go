package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/rankfold/rankfold/internal/decimal"
	"github.com/rankfold/rankfold/internal/jobs/cells"
	"github.com/rankfold/rankfold/internal/table"
)

// mapper maps one split.
type mapper struct {
	keys    []int
	value   int
	name    string // of the value's column
	missing cells.Missing
	emit    func([]byte, summary)

	*scratch
}

// scratch is passed on from one split's mapper to the next.
type scratch struct {
	recent cache
	number decimal.Number
	key    []byte

	// By row of the batch. A name is the key's one cell, or else the whole key.
	names, cells [][]byte
	values       []summary // in band 0
	totals       []*summary
	columns      [][]byte // the key cells of all rows, a column after another
	joined       []byte
}

var scratches = sync.Pool{New: func() any {
	return &scratch{recent: cache{entries: make([]entry, 0, cacheKeys)}}
}}

// add maps a batch of rows. It takes one step at a time for all of them, so that
// the processor can overlap the rows.
func (m *mapper) add(row *table.Row) error {
	m.readNames(row)
	good, err := m.readValues(row)
	m.totals = slices.Grow(m.totals[:0], good)[:good]
	clear(m.totals)
	for i := 0; i < good && m.recent.pays(); i++ {
		m.totals[i] = m.recent.find(m.names[i])
	}
	for i, total := range m.totals {
		if v := &m.values[i]; total != nil {
			total.add(v.count, v.sum, v.min, v.max)
		} else {
			m.emit(m.keyFor(m.names[i], 0), *v)
		}
	}
	if err != nil {
		row.Skip(good)
		return m.refuse(row, err)
	}
	row.Skip(good - 1)
	return nil
}

func (m *mapper) readNames(row *table.Row) {
	if len(m.keys) == 1 {
		m.names = row.Batch(m.names[:0], m.keys[0])
		return
	}
	m.names, m.columns, m.joined = m.names[:0], m.columns[:0], m.joined[:0]
	for _, column := range m.keys {
		m.columns = row.Batch(m.columns, column)
	}
	rows := len(m.columns) / len(m.keys)
	for i := range rows {
		start := len(m.joined)
		for at := i; at < len(m.columns); at += rows {
			m.joined = cells.AppendKeyCell(m.joined, m.columns[at])
		}
		m.names = append(m.names, m.joined[start:])
	}
}

func (m *mapper) keyFor(name []byte, band decimal.Band) []byte {
	if len(m.keys) == 1 {
		m.key = append(cells.AppendKeyCell(m.key[:0], name), byte(band))
	} else {
		m.key = append(append(m.key[:0], name...), byte(band))
	}
	return m.key
}

// readValues fills in the values up to the first bad one, and returns how many
// that is.
func (m *mapper) readValues(row *table.Row) (good int, err error) {
	m.cells = row.Batch(m.cells[:0], m.value)
	m.values = slices.Grow(m.values[:0], len(m.cells))[:len(m.cells)]
	mark, number := row.DecimalMark(m.value), &m.number
	for i, cell := range m.cells {
		v := &m.values[i]
		err := number.Parse(cell, mark)
		if m.missing != nil && m.missing.Has(cell) || err != nil && (cells.Missing{"NA", "NULL"}).Has(cell) {
			*v = noValues()
			continue
		}
		if err != nil {
			return i, err
		}
		term, nearest, isUsual := number.Usual()
		if !isUsual {
			if nearest = number.Float(); math.IsInf(nearest, 0) {
				return i, errTooLarge
			}
			term = m.emitOtherBands(m.names[i])
		}
		v.count, v.sum, v.min, v.max = 1, term, nearest, nearest
	}
	return len(m.cells), nil
}

// emitOtherBands emits the number's terms but for the one in band 0, which it returns.
func (m *mapper) emitOtherBands(name []byte) (usual decimal.Sum) {
	for i := range m.number.Terms() {
		band, term := m.number.Term(i)
		if band == 0 {
			usual = usual.Plus(term)
			continue
		}
		other := noValues()
		other.sum = term
		m.emit(m.keyFor(name, band), other)
	}
	return usual
}

func (m *mapper) close() error {
	for name, total := range m.recent.drain {
		m.emit(m.keyFor(name, 0), *total)
	}
	scratches.Put(m.scratch)
	return nil
}

var errTooLarge = errors.New("is too large for a 64-bit float")

func (m *mapper) refuse(row *table.Row, cause error) error {
	if errors.Is(cause, decimal.ErrSyntax) {
		cause = fmt.Errorf("%w; if it stands for no value, name it with --missing", cause)
	}
	return row.Errorf("%s in column %q %w", table.Quote(row.Trimmed(m.value)), m.name, cause)
}
