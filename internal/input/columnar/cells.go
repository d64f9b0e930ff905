package columnar

import (
	"slices"

	"github.com/rankfold/rankfold/internal/input/record"
)

// Speller writes the cells of a column, one after another.
type Speller interface {
	AppendCell(dst []byte) (_ []byte, isNull bool, _ error)
	Skip(rows int64) error
}

// Cells is the Column of any Speller. It has only text.
type Cells struct {
	Speller
	data       []byte
	cells      []record.Span
	nulls      []bool
	start, end int // of the batch
}

// Ready spells more cells once all have been taken.
func (c *Cells) Ready(most int) (_ int, err error) {
	if c.end < len(c.cells) {
		return min(len(c.cells)-c.end, most), nil
	}
	c.data, c.cells, c.nulls, c.end = c.data[:0], c.cells[:0], c.nulls[:0], 0
	for len(c.cells) < most && len(c.data) < batchBytes {
		start, isNull := len(c.data), false
		if c.data, isNull, err = c.AppendCell(c.data); err != nil {
			return 0, err
		}
		c.cells = append(c.cells, record.Span{Start: uint32(start), End: uint32(len(c.data))})
		c.nulls = append(c.nulls, isNull)
	}
	c.data = slices.Grow(c.data, Slack)
	return len(c.cells), nil
}

// Drop forgets the cells that are ready.
func (c *Cells) Drop() { c.end = len(c.cells) }

func (c *Cells) Take(rows int) { c.start, c.end = c.end, c.end+rows }

func (c *Cells) Text() ([]byte, []record.Span, []bool) {
	return c.data, c.cells[c.start:c.end], c.nulls[c.start:c.end]
}

func (c *Cells) Floats() []float64 { return nil }
