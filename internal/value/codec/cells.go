package codec

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unsafe"
)

// CellType is how a field appears in a row.
type CellType uint8

// The types of cell. Booleans and times are text.
const (
	TextCell CellType = iota
	IntCell
	FloatCell
)

// Column describes one field of a type.
type Column struct {
	Name string // in snake case
	Type CellType
}

// Row takes the cells of a row. It must not keep text.
type Row interface {
	Bytes(text []byte)
	Int(n int64)
	Float(x float64)
}

// Columns returns a column for each field, or an error if T has no such form.
func (c *Codec[T]) Columns() ([]Column, error) {
	if c.shape == shapeCustom {
		return nil, errors.New("it has a codec of its own")
	}
	var columns []Column
	for _, f := range c.fields {
		column := Column{Name: snakeCase(f.name)}
		switch f.kind {
		case kindMark:
			continue
		case kindSlice:
			return nil, errors.New("it holds a slice")
		case kindInt, kindUint:
			column.Type = IntCell
		case kindFloat:
			column.Type = FloatCell
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// WriteCells gives row the fields of *value, as Columns describes them. It
// returns scratch, which it may have grown, for the next call.
func (c *Codec[T]) WriteCells(row Row, value *T, scratch []byte) ([]byte, error) {
	for i := range c.fields {
		f := &c.fields[i]
		switch p := unsafe.Add(unsafe.Pointer(value), f.offset); f.kind {
		case kindMark:
		case kindBool:
			scratch = strconv.AppendBool(scratch[:0], *(*bool)(p))
			row.Bytes(scratch)
		case kindInt:
			row.Int(loadInt(p, f.size))
		case kindUint:
			if loadUint(p, f.size) > math.MaxInt64 {
				return scratch, errors.New("a result is too large for an integer column; write it as text in Reduce")
			}
			row.Int(int64(loadUint(p, f.size)))
		case kindFloat:
			if f.size == 4 {
				row.Float(Widen(*(*float32)(p)))
			} else {
				row.Float(*(*float64)(p))
			}
		case kindTime:
			scratch = (*time.Time)(p).AppendFormat(scratch[:0], time.RFC3339Nano)
			row.Bytes(scratch)
		default:
			row.Bytes(Text((*string)(p)))
		}
	}
	return scratch, nil
}

// Widen returns the float64 that prints as x does: 0.1, not 0.10000000149.
func Widen(x float32) float64 {
	var digits [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(x), 'g', -1, 32)), 64)
	return wide
}

// snakeCase turns SensorID into sensor_id.
func snakeCase(name string) string {
	var snake strings.Builder
	afterLower := false
	for _, r := range name {
		if afterLower && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		afterLower = unicode.IsLower(r)
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

// Describe shows *value in a message, with a space between its fields.
func (c *Codec[T]) Describe(value *T) string {
	var row words
	if _, err := c.Columns(); err != nil {
		return fmt.Sprint(*value)
	}
	if _, err := c.WriteCells(&row, value, nil); err != nil {
		return fmt.Sprint(*value)
	}
	return strings.Join(row, " ")
}

type words []string

func (w *words) Bytes(text []byte) { *w = append(*w, string(text)) }
func (w *words) Int(n int64)       { *w = append(*w, fmt.Sprint(n)) }
func (w *words) Float(x float64)   { *w = append(*w, fmt.Sprint(x)) }
