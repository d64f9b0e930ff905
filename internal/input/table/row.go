// Package table reads the rows of CSV, TSV, JSON Lines and Parquet files as
// people save them, with no allocation for each row. It knows only readers of
// UTF-8; package dataset finds the files and shares them out.
package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/value/decimal"
	"github.com/rankfold/rankfold/internal/value/timestamp"
)

// MaxRow is the most bytes that a row of a text file may take.
const MaxRow = 64 << 20

// Reader gives the rows of one file.
type Reader interface {
	Columns() Columns
	// Select promises that only these columns will be looked at.
	Select(columns []int)
	// Next returns a row that is valid until the next call, or io.EOF. After a
	// *BadRow it may be called again.
	Next() (*Row, error)
}

// Span is where a cell lies in its row's data.
// It has no name of its own, so that a Batch converts to a mapreduce.Batch.
type Span = struct{ Start, End uint32 }

// Row is one row of a table. Columns count from 0.
type Row struct {
	data  []byte
	cells []Span
	ahead int            // rows on the next lines whose cells follow, within the capacity of cells
	marks []decimal.Mark // by column
	nulls []bool         // by column; nil if the format has none
	file  string
	line  int64
}

// Len returns the number of cells.
func (r *Row) Len() int { return len(r.cells) }

// Cell returns the text of a cell, without its quotes. A null is empty.
func (r *Row) Cell(column int) []byte {
	cell := r.cells[column]
	return r.data[cell.Start:cell.End:cell.End]
}

// IsNull reports whether a cell has no value, not even an empty text.
func (r *Row) IsNull(column int) bool { return r.nulls != nil && r.nulls[column] }

// Trimmed is Cell without the spaces and tabs around it.
func (r *Row) Trimmed(column int) []byte {
	start, end := r.cells[column].Start, r.cells[column].End
	if start < end && r.data[start] > ' ' && r.data[end-1] > ' ' {
		return r.data[start:end:end]
	}
	return Trim(r.data[start:end:end])
}

// DecimalMark returns the mark that the column uses in this row's file.
func (r *Row) DecimalMark(column int) decimal.Mark { return r.marks[column] }

// Float reads a cell as a number. Its error is a *BadRow.
func (r *Row) Float(column int) (float64, error) {
	var number decimal.Number
	if err := number.Parse(r.Trimmed(column), r.marks[column]); err != nil {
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

// File returns the name of the row's file.
func (r *Row) File() string { return r.file }

// Line returns the line on which the row starts, or in Parquet the row's
// number, from 1.
func (r *Row) Line() int64 { return r.line }

// Errorf returns a *BadRow for this row.
func (r *Row) Errorf(format string, args ...any) error {
	return &BadRow{r.file, r.line, fmt.Errorf(format, args...)}
}

// Arrange makes r show the cells of from in another order: cell i is from's
// cell order[i], or null where that is -1.
func (r *Row) Arrange(from *Row, order []int) {
	r.data, r.file, r.line = from.data, from.file, from.line
	r.cells, r.marks, r.nulls = r.cells[:0], r.marks[:0], r.nulls[:0]
	for _, column := range order {
		cell, mark := Span{}, decimal.Unknown
		if column >= 0 {
			cell, mark = from.cells[column], from.marks[column]
		}
		r.cells, r.marks = append(r.cells, cell), append(r.marks, mark)
		r.nulls = append(r.nulls, column < 0 || from.IsNull(column))
	}
}

// BadRow is a fault in one row, which leaves the others readable.
type BadRow struct {
	File  string
	Line  int64
	Cause error
}

// Position returns FILE:LINE.
func (e *BadRow) Position() string { return fmt.Sprintf("%s:%d", e.File, e.Line) }

func (e *BadRow) Error() string { return e.Position() + ": " + e.Cause.Error() }
func (e *BadRow) Unwrap() error { return e.Cause }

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
