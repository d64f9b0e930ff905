package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/internal/value/decimal"
	"github.com/rankfold/rankfold/mapreduce"
)

// mapper maps the splits of one thread.
type mapper struct {
	keys    []int
	value   int
	name    string // of the value's column
	missing cells.Missing
	emit    func([]byte, summary)

	recent cache
	number decimal.Number
	digits []byte
	key    []byte

	// The current batch. A name is the key's one cell, untrimmed, or else the whole key.
	names, cells record.Batch
	columns      []record.Batch // by cell of a key that has several
	values       []decimal.Fixed
	others       []summary // in band 0, where a value is not Fixed
	guesses      []guess
}

// add maps a batch of rows. It takes one step at a time for all of them, so that
// the processor can overlap the rows.
func (m *mapper) add(record mapreduce.Record) error {
	row := record.Row()
	m.readNames(row)
	good, err := m.readValues(row)
	if m.recent.isOutgrown() {
		m.Flush()
	}
	switch {
	case !m.recent.takes(good):
		for i := range good {
			m.emitRow(i)
		}
	case m.recent.dictionary.isOf(&m.names):
		m.addByPlace(good)
	default:
		m.addByName(good)
	}
	if err != nil {
		row.Skip(good)
		return m.refuse(row, err)
	}
	row.Skip(good - 1)
	return nil
}

func (m *mapper) addByName(rows int) {
	m.guesses = slices.Grow(m.guesses[:0], rows)[:rows]
	m.recent.guess(m.guesses, &m.names)
	for i := 0; i < rows; i++ {
		if i += m.recent.addKnown(m.guesses[i:], m.values[i:], m.others[i:]); i < rows {
			m.addRow(i, &m.guesses[i])
		}
	}
}

func (m *mapper) addByPlace(rows int) {
	for i := 0; i < rows; i++ {
		if i += m.recent.addByPlace(m.names.Spans[i:rows], m.values[i:], m.others[i:]); i < rows {
			m.recent.dictionary.learn(m.names.Spans[i], m.addRow(i, new(guess)))
		}
	}
}

// addRow returns the index of the row's entry, or -1 if it had to be emitted.
func (m *mapper) addRow(i int, g *guess) int {
	at := m.recent.find(m.names.Cell(i), g)
	if at >= 0 {
		m.recent.add(at, m.values[i], &m.others[i])
	} else {
		m.emitRow(i)
	}
	return at
}

func (m *mapper) emitRow(i int) {
	if fixed := m.values[i]; fixed == decimal.NotFixed {
		m.emit(m.keyFor(m.names.Cell(i), 0), m.others[i])
	} else {
		nearest := fixed.Float()
		m.emit(m.keyFor(m.names.Cell(i), 0), summary{1, decimal.FixedSum{}.Plus(fixed).Sum(), nearest, nearest})
	}
}

func (m *mapper) readNames(row mapreduce.Row) {
	if len(m.keys) == 1 {
		m.names = record.Batch(row.Batch(m.keys[0]))
		return
	}
	for i, column := range m.keys {
		m.columns[i] = record.Batch(row.Batch(column))
	}
	data, spans := m.names.Data[:0], m.names.Spans[:0]
	for i := range m.columns[0].Len {
		start := len(data)
		for column := range m.columns {
			data = cells.AppendKeyCell(data, m.columns[column].Trimmed(i))
		}
		spans = append(spans, record.Span{Start: uint32(start), End: uint32(len(data))})
	}
	m.names = record.Batch{Data: data, Spans: spans, Stride: 1, Len: len(spans)}
}

func (m *mapper) keyFor(name []byte, band decimal.Band) []byte {
	if len(m.keys) == 1 {
		m.key = append(cells.AppendKeyCell(m.key[:0], record.Trim(name)), byte(band))
	} else {
		m.key = append(append(m.key[:0], name...), byte(band))
	}
	return m.key
}

// readValues reads the values up to the first bad one, and returns how many that is.
func (m *mapper) readValues(row mapreduce.Row) (good int, err error) {
	rows, mark := m.names.Len, decimal.Mark(row.DecimalMark(m.value))
	m.values, m.others = slices.Grow(m.values[:0], rows)[:rows], slices.Grow(m.others[:0], rows)[:rows]
	if floats := row.Floats(m.value); floats != nil && len(m.missing) == 0 {
		return m.readFloats(floats)
	}
	m.cells = record.Batch(row.Batch(m.value))
	if allFixed := m.cells.ParseFixed(m.values, mark); allFixed && len(m.missing) == 0 {
		return rows, nil
	}
	for i, fixed := range m.values {
		if fixed != decimal.NotFixed && len(m.missing) == 0 {
			continue
		}
		cell, other := m.cells.Trimmed(i), &m.others[i]
		if m.missing.Has(cell) || len(cell) <= len("NULL") && (cells.Missing{"NA", "NULL"}).Has(cell) {
			m.values[i], *other = decimal.NotFixed, noValues()
		} else if fixed == decimal.NotFixed {
			if err := m.number.Parse(cell, mark); err != nil {
				return i, err
			}
			nearest := m.number.Float()
			if math.IsInf(nearest, 0) {
				return i, errTooLarge
			}
			other.count, other.sum, other.min, other.max = 1, m.emitOtherBands(m.names.Cell(i)), nearest, nearest
		}
	}
	return rows, nil
}

func (m *mapper) readFloats(floats []float64) (good int, err error) {
	if allFixed := decimal.FixFloats(m.values, floats); allFixed {
		return len(floats), nil
	}
	for i, value := range floats {
		switch {
		case m.values[i] != decimal.NotFixed:
		case math.IsNaN(value):
			m.others[i] = noValues()
		default:
			m.digits = decimal.AppendShortest(m.digits[:0], value, 64)
			if err := m.number.Parse(m.digits, decimal.Unknown); err != nil {
				return i, err
			}
			m.others[i] = summary{1, m.emitOtherBands(m.names.Cell(i)), value, value}
		}
	}
	return len(floats), nil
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

// Flush emits what the cache holds.
func (m *mapper) Flush() {
	m.recent.drain(func(name []byte, total summary) { m.emit(m.keyFor(name, 0), total) })
}

var errTooLarge = errors.New("is too large for a 64-bit float")

func (m *mapper) refuse(row mapreduce.Row, cause error) error {
	if errors.Is(cause, decimal.ErrSyntax) {
		cause = fmt.Errorf("%w; if it stands for no value, name it with --missing", cause)
	}
	return row.Errorf("%s in column %q %w", record.Quote(row.Trimmed(m.value)), m.name, cause)
}
