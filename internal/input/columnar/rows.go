// Package columnar is what Parquet and Arrow share: it makes batches of rows from
// columns, and writes their values as a CSV file would hold them.
package columnar

import (
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// The limits of a batch.
const (
	batchRows  = 1 << 10
	batchCells = 16 << 10
	batchBytes = 64 << 10
)

// Slack is the capacity that a column keeps after its text, for those who read it by words.
const Slack = 64

// Column reads one column, a batch at a time.
type Column interface {
	// Ready returns how many rows the next batch may have, from 1 to most.
	Ready(most int) (int, error)
	// Take makes so many of the ready rows the batch, which lasts until the next Ready.
	Take(rows int)
	// Skip passes over rows when none are ready.
	Skip(rows int64) error

	// Text returns the batch's cells, and which are null. That is nil if none is.
	Text() (data []byte, cells []record.Span, nulls []bool)
	// Floats is record.Row.Floats for the whole batch.
	Floats() []float64
}

// Rows makes batches of some of a file's columns. It is a record.Typed.
type Rows struct {
	Columns  []Column       // nil where one is not selected
	Marks    []decimal.Mark // by column
	Selected []int          // in rising order
	Names    record.Columns

	file      string
	next, end int64 // the rows that are left, counting from 0 in the file
	first     int64 // the batch's first Line
	row       record.Row
	text      []byte
	cells     []record.Span
	nulls     []bool
}

// Reset starts on a file, with no column selected.
func (r *Rows) Reset(file string, names record.Columns) {
	size := max(min(batchRows, batchCells/max(len(names), 1)), 1) * len(names)
	*r = Rows{
		Columns: make([]Column, len(names)), Marks: make([]decimal.Mark, len(names)), Names: names,
		file: file, cells: slices.Grow(r.cells[:0], size)[:size], nulls: slices.Grow(r.nulls[:0], size)[:size],
	}
}

// Select leaves the other columns unread, and their cells empty.
func (r *Rows) Select(columns []int) {
	r.Selected = slices.Compact(slices.Sorted(slices.Values(columns)))
}

// Start says that the Columns stand before a row of the file.
func (r *Rows) Start(row int64) { r.next, r.end = row, row }

// Keep has the batches hold the rows from first up to end, which the Columns have not passed.
func (r *Rows) Keep(first, end int64) error {
	for _, i := range r.Selected {
		if err := r.Columns[i].Skip(first - r.next); err != nil {
			return fmt.Errorf("column %q: %w", r.Names[i], err)
		}
	}
	r.next, r.end = first, end
	return nil
}

// CanKeep reports whether the Columns are between batches, and have not passed a row.
func (r *Rows) CanKeep(first int64) bool { return r.IsDone() && r.next <= first }

// IsDone reports whether the kept rows have all been given.
func (r *Rows) IsDone() bool { return r.next >= r.end }

// Next returns the next batch, whose text is not spelled yet.
func (r *Rows) Next() (_ *record.Row, err error) {
	width := len(r.Columns)
	rows := int(min(r.end-r.next, int64(len(r.cells)/width)))
	for _, i := range r.Selected {
		if rows, err = r.Columns[i].Ready(rows); err != nil {
			return nil, fmt.Errorf("column %q: %w", r.Names[i], err)
		}
	}
	for _, i := range r.Selected {
		r.Columns[i].Take(rows)
	}
	r.first, r.next = r.next+1, r.next+int64(rows)
	r.row = record.Row{
		Cells: r.cells[:width], Nulls: r.nulls[:width], Ahead: rows - 1, Marks: r.Marks,
		Typed: r, IsUnspelled: true, File: r.file, Line: r.first,
	}
	return &r.row, nil
}

// Spell fills in the batch's cells, and returns the text in which they lie.
func (r *Rows) Spell() []byte {
	width, rows := len(r.Columns), int(r.next+1-r.first)
	if len(r.Selected) < width {
		clear(r.cells[:rows*width])
		clear(r.nulls[:rows*width])
	}
	r.text = r.text[:0]
	for _, column := range r.Selected {
		data, cells, nulls := r.Columns[column].Text()
		for i := range cells {
			r.nulls[i*width+column] = nulls != nil && nulls[i]
		}
		if _, isScratch := r.Columns[column].(*Cells); isScratch && len(r.Selected) == 1 {
			for i, cell := range cells {
				r.cells[i*width+column] = cell
			}
			return data
		}
		for i, cell := range cells {
			start := len(r.text)
			r.text = append(r.text, data[cell.Start:cell.End]...)
			r.cells[i*width+column] = record.Span{Start: uint32(start), End: uint32(len(r.text))}
		}
	}
	r.text = slices.Grow(r.text, Slack)
	return r.text
}

// Text returns a column of the batch, from a line on.
func (r *Rows) Text(column int, line int64) ([]byte, []record.Span) {
	if r.Columns[column] == nil {
		return nil, make([]record.Span, r.next+1-line)
	}
	data, cells, _ := r.Columns[column].Text()
	return data, cells[line-r.first:]
}

// Floats returns a column of the batch, from a line on, or nil.
func (r *Rows) Floats(column int, line int64) []float64 {
	if column >= len(r.Columns) || r.Columns[column] == nil {
		return nil
	}
	if floats := r.Columns[column].Floats(); floats != nil {
		return floats[line-r.first:]
	}
	return nil
}

// NestedLists is the error for a column that has no text as a cell.
func NestedLists(file, column string) error {
	return fmt.Errorf("%s: the column %q has lists within lists, which cannot be read as cells; "+
		"save the table without it", file, column)
}
