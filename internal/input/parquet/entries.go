package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/input/record"
)

// entries are the values of a dictionary or a page. The chosen ones become text or
// floats when they are first wanted so.
type entries struct {
	format     valueFormat
	isNumber   bool // the text of an integer is that integer, over 10^places
	isUnsigned bool
	places     int

	values     encoding.Values
	longest    int // of the strings
	start, end int // the chosen ones

	hasText, hasFloats, isExact bool
	data                        []byte
	cells                       []record.Span
	floats                      []float64
}

func newEntries(t parquet.Type, spell valueFormat) entries {
	e := entries{format: spell}
	switch logical := logicalType(t).(type) {
	case nil:
		e.isNumber = true
	case *format.IntType:
		e.isNumber, e.isUnsigned = true, !logical.IsSigned
	case *format.DecimalType:
		e.isNumber, e.places = true, int(logical.Scale)
	}
	return e
}

// load returns the number of values.
func (e *entries) load(values encoding.Values) int {
	e.values, e.longest = values, 1
	switch values.Kind() {
	case encoding.Int32, encoding.Float:
		return int(values.Size() / 4)
	case encoding.Int64, encoding.Double:
		return int(values.Size() / 8)
	case encoding.ByteArray:
		_, offsets := values.ByteArray()
		for i := 1; i < len(offsets); i++ {
			e.longest = max(e.longest, int(offsets[i]-offsets[i-1]))
		}
		return max(len(offsets)-1, 0)
	}
	return 0
}

func (e *entries) choose(start, end int) {
	e.start, e.end, e.hasText, e.hasFloats = start, end, false, false
}

func (e *entries) value(i int) parquet.Value {
	switch e.values.Kind() {
	case encoding.Int32:
		return parquet.Int32Value(e.values.Int32()[i])
	case encoding.Int64:
		return parquet.Int64Value(e.values.Int64()[i])
	case encoding.Float:
		return parquet.FloatValue(e.values.Float()[i])
	case encoding.Double:
		return parquet.DoubleValue(e.values.Double()[i])
	}
	data, offsets := e.values.ByteArray()
	return parquet.ByteArrayValue(data[offsets[i]:offsets[i+1]])
}

func (e *entries) text() ([]byte, []record.Span) {
	if !e.hasText {
		e.data, e.cells = e.data[:0], e.cells[:0]
		for i := e.start; i < e.end; i++ {
			start := len(e.data)
			e.data = e.format(e.data, e.value(i))
			e.cells = append(e.cells, record.Span{Start: uint32(start), End: uint32(len(e.data))})
		}
		e.data, e.hasText = slices.Grow(e.data, columnar.Slack), true
	}
	return e.data, e.cells
}

func (e *entries) numbers() (_ []float64, isExact bool) {
	switch kind := e.values.Kind(); {
	case kind == encoding.Double:
		return e.values.Double()[e.start:e.end], true
	case !e.isNumber || kind != encoding.Int32 && kind != encoding.Int64:
		return nil, false
	case e.hasFloats:
		return e.floats, e.isExact
	case kind == encoding.Int32:
		e.floats, e.isExact = columnar.AppendScaled(e.floats[:0], e.values.Int32()[e.start:e.end], e.places)
	default:
		e.floats, e.isExact = columnar.AppendScaled(e.floats[:0], e.values.Int64()[e.start:e.end], e.places)
	}
	if e.isUnsigned && slices.ContainsFunc(e.floats, func(x float64) bool { return x < 0 }) {
		e.isExact = false
	}
	e.hasFloats = true
	return e.floats, e.isExact
}
