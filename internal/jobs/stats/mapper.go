package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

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

	// The current batch. A name is the key's one cell, untrimmed, or else the whole key.
	names, cells table.Batch
	values       []decimal.Fixed
	guesses      []guess
	columns      []table.Batch // of a key with several
	joined       table.Batch
}

// add maps a batch of rows. It takes one step at a time for all of them, so that
// the processor can overlap the rows.
func (m *mapper) add(row *table.Row) error {
	mark := row.DecimalMark(m.value)
	m.readNames(row)
	m.readValues(row, mark)
	caching := m.recent.pays()
	if caching {
		m.guesses = slices.Grow(m.guesses[:0], m.names.Len)[:m.names.Len]
		m.recent.guess(m.guesses, &m.names)
	}
	for i := 0; i < len(m.values); i++ {
		if caching {
			if i += m.recent.addKnown(m.guesses[i:], m.values[i:]); i == len(m.values) {
				break
			}
		}
		if err := m.addRow(i, mark); err != nil {
			row.Skip(i)
			return m.refuse(row, err)
		}
	}
	row.Skip(len(m.values) - 1)
	return nil
}

func (m *mapper) readNames(row *table.Row) {
	if len(m.keys) == 1 {
		m.names = row.Batch(m.keys[0])
		return
	}
	m.columns = m.columns[:0]
	for _, column := range m.keys {
		m.columns = append(m.columns, row.Batch(column))
	}
	data, spans := m.joined.Data[:0], m.joined.Spans[:0]
	for i := range m.columns[0].Len {
		start := len(data)
		for column := range m.columns {
			data = cells.AppendKeyCell(data, m.columns[column].Trimmed(i))
		}
		spans = append(spans, table.Span{Start: uint32(start), End: uint32(len(data))})
	}
	m.joined = table.Batch{Data: data, Spans: spans, Stride: 1, Len: len(spans)}
	m.names = m.joined
}

func (m *mapper) keyFor(name []byte, band decimal.Band) []byte {
	if len(m.keys) == 1 {
		m.key = append(cells.AppendKeyCell(m.key[:0], table.Trim(name)), byte(band))
	} else {
		m.key = append(append(m.key[:0], name...), byte(band))
	}
	return m.key
}

func (m *mapper) readValues(row *table.Row, mark decimal.Mark) {
	m.cells = row.Batch(m.value)
	m.values = slices.Grow(m.values[:0], m.cells.Len)[:m.cells.Len]
	m.cells.ParseFixed(m.values, mark)
	for i := 0; i < len(m.values) && len(m.missing) > 0; i++ {
		if m.missing.Has(m.cells.Trimmed(i)) {
			m.values[i] = decimal.NotFixed
		}
	}
}

// addRow maps any one row of the batch.
func (m *mapper) addRow(i int, mark decimal.Mark) error {
	name, fixed := m.names.Cell(i), m.values[i]
	if fixed != decimal.NotFixed {
		if at := m.recent.find(name); at >= 0 {
			m.recent.entries[at].add(fixed)
		} else {
			nearest := fixed.Float()
			m.emit(m.keyFor(name, 0), summary{1, decimal.FixedSum{}.Plus(fixed).Sum(), nearest, nearest})
		}
		return nil
	}
	value := noValues()
	if cell := m.cells.Trimmed(i); !(cells.Missing{"NA", "NULL"}).Has(cell) && !m.missing.Has(cell) {
		if err := m.number.Parse(cell, mark); err != nil {
			return err
		}
		nearest := m.number.Float()
		if math.IsInf(nearest, 0) {
			return errTooLarge
		}
		value = summary{1, m.emitOtherBands(name), nearest, nearest}
	}
	if at := m.recent.find(name); at >= 0 {
		m.recent.addOther(at, value)
	} else {
		m.emit(m.keyFor(name, 0), value)
	}
	return nil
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

// flush emits what the cache holds.
func (m *mapper) flush() {
	m.recent.drain(func(name []byte, total summary) { m.emit(m.keyFor(name, 0), total) })
}

var errTooLarge = errors.New("is too large for a 64-bit float")

func (m *mapper) refuse(row *table.Row, cause error) error {
	if errors.Is(cause, decimal.ErrSyntax) {
		cause = fmt.Errorf("%w; if it stands for no value, name it with --missing", cause)
	}
	return row.Errorf("%s in column %q %w", table.Quote(row.Trimmed(m.value)), m.name, cause)
}
