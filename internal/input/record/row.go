// Package record is what every format of records yields: rows of named cells, in
// batches, with no allocation for each row.
package record

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/value/decimal"
	"github.com/rankfold/rankfold/internal/value/timestamp"
)

// Span is where a cell lies in its row's data.
// It has no name of its own, so that a Batch converts to a mapreduce.Batch.
type Span = struct{ Start, End uint32 }

// Row is a batch of records, and stands on one of them. Columns count from 0.
//
// The cells of a batch lie row after row in one array, of which Cells is the
// current row's window. Three rows of two columns, after one Skip:
//
//	array  a1 b1 a2 b2 a3 b3
//	Cells       [a2 b2]        Ahead is 1
type Row struct {
	Data  []byte
	Cells []Span
	Nulls []bool         // laid out as Cells; nil if the format has none
	Ahead int            // how many rows follow, each on the next Line
	Marks []decimal.Mark // by column
	// IsText says that Data is only the cells of the one column, each before a line end.
	IsText bool
	// Rest, if set, is what follows the text of a document that is too long for a cell.
	Rest io.Reader
	// Typed is nil unless the format stores columns. While the row IsUnspelled, Data,
	// Cells and Nulls mean nothing, and only Batch and Floats read its cells.
	Typed       Typed
	IsUnspelled bool

	File string
	Line int64 // on which the row starts, or its number in a file without lines; from 1
	// Locate, if set, puts a Line in words in place of FILE:LINE.
	Locate func(line int64) string
}

// Len returns the number of cells.
func (r *Row) Len() int { return len(r.Cells) }

// Cell returns the text of a cell, without its quotes. A null is empty.
func (r *Row) Cell(column int) []byte {
	cell := r.Cells[column]
	return r.Data[cell.Start:cell.End:cell.End]
}

// IsNull reports whether a cell has no value, not even an empty text.
func (r *Row) IsNull(column int) bool { return r.Nulls != nil && r.Nulls[column] }

// Trimmed is Cell without the spaces and tabs around it.
func (r *Row) Trimmed(column int) []byte {
	start, end := r.Cells[column].Start, r.Cells[column].End
	if start < end && r.Data[start] > ' ' && r.Data[end-1] > ' ' {
		return r.Data[start:end:end]
	}
	return Trim(r.Data[start:end:end])
}

// DecimalMark returns the mark that the column uses in this row's file.
func (r *Row) DecimalMark(column int) decimal.Mark { return r.Marks[column] }

// Float reads a cell as a number. Its error is a *BadRow.
func (r *Row) Float(column int) (float64, error) {
	var number decimal.Number
	if err := number.Parse(r.Trimmed(column), r.Marks[column]); err != nil {
		return 0, r.Errorf("%s %w", Quote(r.Trimmed(column)), err)
	}
	value := number.Float()
	if math.IsInf(value, 0) {
		return 0, r.Errorf("%s is too large for a 64-bit float", Quote(r.Trimmed(column)))
	}
	return value, nil
}

// Time reads a cell as a time. Its error is a *BadRow.
func (r *Row) Time(column int) (time.Time, error) {
	t, err := timestamp.Format{}.Parse(r.Trimmed(column))
	if errors.Is(err, timestamp.ErrAmbiguous) {
		err = errors.New("may have the day or the month first")
	}
	if err != nil {
		return time.Time{}, r.Errorf("%s %w", Quote(r.Trimmed(column)), err)
	}
	return time.Unix(t.Seconds, int64(t.Nanos)).UTC(), nil
}

// Where returns the row's place for a message. It may be slow.
func (r *Row) Where() string {
	if r.Locate != nil {
		return r.Locate(r.Line)
	}
	return fmt.Sprintf("%s:%d", r.File, r.Line)
}

// Errorf returns a *BadRow for this row.
func (r *Row) Errorf(format string, args ...any) error {
	return &BadRow{Row{File: r.File, Line: r.Line, Locate: r.Locate}, fmt.Errorf(format, args...)}
}

// Arrange makes r show the cells of from in another order: cell i is from's
// cell order[i], or null where that is -1.
func (r *Row) Arrange(from *Row, order []int) {
	from.Spell()
	r.Data, r.File, r.Line = from.Data, from.File, from.Line
	r.Locate = from.Locate
	r.Cells, r.Marks, r.Nulls = r.Cells[:0], r.Marks[:0], r.Nulls[:0]
	for _, column := range order {
		cell, mark := Span{}, decimal.Unknown
		if column >= 0 {
			cell, mark = from.Cells[column], from.Marks[column]
		}
		r.Cells, r.Marks = append(r.Cells, cell), append(r.Marks, mark)
		r.Nulls = append(r.Nulls, column < 0 || from.IsNull(column))
	}
}

// Default is the text of a column's null cells.
type Default struct {
	Column int
	Text   string
}

// Fill gives an arranged row's nulls their defaults. For that it moves the row's
// cells to the end of data, which it returns.
func (r *Row) Fill(data []byte, defaults []Default) []byte {
	for column := range r.Cells {
		start := uint32(len(data))
		data = append(data, r.Cell(column)...)
		r.Cells[column] = Span{Start: start, End: uint32(len(data))}
	}
	for _, value := range defaults {
		if r.Nulls[value.Column] {
			start := uint32(len(data))
			data = append(data, value.Text...)
			r.Cells[value.Column], r.Nulls[value.Column] = Span{Start: start, End: uint32(len(data))}, false
		}
	}
	r.Data = data
	return data
}

// BadRow is a fault in one row, which leaves the others readable.
type BadRow struct {
	place Row
	cause error
}

func (e *BadRow) Error() string { return e.place.Where() + ": " + e.cause.Error() }
func (e *BadRow) Unwrap() error { return e.cause }

// IsBadRow reports whether err is, or wraps, a *BadRow.
func IsBadRow(err error) bool {
	var bad *BadRow
	return errors.As(err, &bad)
}

// Quote shows a cell in a message.
func Quote(cell []byte) string {
	const most = 60
	if len(cell) > most {
		return strconv.Quote(strings.ToValidUTF8(string(cell[:most]), "") + "…")
	}
	return strconv.Quote(string(cell))
}

// Trim returns a cell without the spaces and tabs around it.
func Trim(cell []byte) []byte {
	for len(cell) > 0 && (cell[0] == ' ' || cell[0] == '\t') {
		cell = cell[1:]
	}
	for n := len(cell); n > 0 && (cell[n-1] == ' ' || cell[n-1] == '\t'); n-- {
		cell = cell[:n-1]
	}
	return cell
}
