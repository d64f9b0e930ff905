package mapreduce

import (
	"strconv"
	"time"

	"github.com/rankfold/rankfold/internal/input/record"
)

// Row is a row of a table, valid as long as its [Record]. Columns count from 0.
type Row struct{ row *record.Row }

// isBadRow reports whether an error names its row already.
func isBadRow(err error) bool { return record.IsBadRow(err) }

func (r Row) spelled() *record.Row {
	r.row.Spell()
	return r.row
}

// Len returns the number of cells.
func (r Row) Len() int { return r.row.Len() }

// Cell returns the text of a cell, in UTF-8 and without its quotes. A null is empty.
func (r Row) Cell(column int) []byte { return r.spelled().Cell(column) }

// IsNull reports whether a cell has no value, not even an empty text: it is a
// null of Parquet or JSON Lines, or its file lacks the column.
func (r Row) IsNull(column int) bool { return r.spelled().IsNull(column) }

// Trimmed is [Row.Cell] without the spaces and tabs around it.
func (r Row) Trimmed(column int) []byte { return r.spelled().Trimmed(column) }

// Int reads a cell as a whole number in decimal digits. Its error is that of a
// bad row.
func (r Row) Int(column int) (int64, error) {
	cell := r.Trimmed(column)
	n, err := strconv.ParseInt(string(cell), 10, 64)
	if err != nil {
		return 0, r.Errorf("%s is not a whole number of at most 64 bits", record.Quote(cell))
	}
	return n, nil
}

// Float reads a cell as a number, which may have a decimal comma. Its error is
// that of a bad row.
func (r Row) Float(column int) (float64, error) { return r.spelled().Float(column) }

// Time reads a cell as a time in ISO 8601, Unix time or another usual form. A
// time with no zone is in UTC. Its error is that of a bad row, also for a date
// such as 01/02/2024 that reads two ways.
func (r Row) Time(column int) (time.Time, error) { return r.spelled().Time(column) }

// DecimalMark returns the mark that a column uses in this row's file: '.', ','
// or 0 if the file does not show it.
func (r Row) DecimalMark(column int) byte { return byte(r.row.DecimalMark(column)) }

// Errorf returns the error of a bad row. A mapper that returns it stops the job,
// or under --skip-bad-rows goes on to the next row.
func (r Row) Errorf(format string, args ...any) error { return r.row.Errorf(format, args...) }
