package mapreduce

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/table"
	"github.com/rankfold/rankfold/internal/table/dataset"
)

// Table reads the command line's inputs as rows of CSV, TSV, JSON Lines or
// Parquet. [Record.Row] has the given columns, in that order. They go by name,
// in any letter case, or by number from 1.
// With none, it has them all.
func Table(columns ...string) Input { return namedColumns(columns) }

type namedColumns []string

func (in namedColumns) open(d *Driver) (*opened, error) {
	t, err := OpenTable(d, nil, TableOptions{Need: in, Only: len(in) > 0})
	if err != nil {
		return nil, err
	}
	t.arrangement = t.data.Needed
	return t.open(d)
}

// TableOptions say how to read a table. What is left zero comes from the flags,
// such as --separator and --skip-bad-rows, or else from the files.
type TableOptions struct {
	Separator   byte
	NoHeader    bool // the first row is data, and the columns are called 1, 2, 3…
	NoQuotes    bool // " is an ordinary character
	Decimal     byte // the decimal mark, '.' or ','
	SkipBadRows bool // go on past a bad row, and warn of how many there were
	// Need holds the columns, by name or number, that every file must have.
	Need []string
	// Only promises that no other columns are looked at, which saves reading them.
	Only bool
}

// TableInput is a table whose columns are known. It is an [Input], for any
// number of jobs. Its rows have all its columns.
type TableInput struct {
	driver      *Driver
	data        *dataset.Dataset
	splits      engine.Source
	skipBadRows bool
	arrangement []int
}

// OpenTable reads the headers of the files at paths or, if there are none, of
// those on the command line. Files line up by the names of their columns. Every
// rank must call it.
func OpenTable(d *Driver, paths []string, options TableOptions) (*TableInput, error) {
	job, listing := d.job(), d.state().Input
	if len(paths) == 0 {
		paths = d.Args()
	}
	flags := d.state().Table
	options.Separator, options.Decimal = cmp.Or(options.Separator, flags.Separator), cmp.Or(options.Decimal, flags.Decimal)
	options.NoHeader, options.NoQuotes = options.NoHeader || flags.NoHeader, options.NoQuotes || flags.NoQuotes
	options.SkipBadRows = options.SkipBadRows || flags.SkipBadRows
	listing.SpoolFolder = job.Tmp() // a table is read more than once
	plan, err := job.List(paths, listing)
	if err != nil {
		return nil, err
	}
	rank := dataset.Rank{Comm: job.Comm(), Threads: job.Threads(), Budget: job.Memory()}
	data, err := dataset.Open(job.Context(), rank, plan, table.Options(options))
	if err != nil {
		return nil, err
	}
	for _, warning := range data.Warnings {
		d.Warn(warning)
	}
	return &TableInput{driver: d, data: data, splits: plan, skipBadRows: options.SkipBadRows}, nil
}

// Columns returns the names of the columns.
func (t *TableInput) Columns() []string { return slices.Clone(t.data.Columns) }

// Needed returns where each column of TableOptions.Need is, counting from 0.
func (t *TableInput) Needed() []int { return slices.Clone(t.data.Needed) }

// Size returns the bytes that the table's files take.
func (t *TableInput) Size() int64 { return t.data.Bytes() }

// FirstCells returns up to count cells from the top of a column, trimmed and
// without the empty ones. Every rank must call it.
func (t *TableInput) FirstCells(column, count int) ([]string, error) {
	return t.data.FirstCells(t.driver.Context(), column, count)
}

func (t *TableInput) open(*Driver) (*opened, error) {
	return &opened{t.splits, func(task *engine.Task) (reader, error) {
		r := &tableReader{task: task, arrangement: t.arrangement}
		var skip func(error)
		if t.skipBadRows {
			skip = r.skip
		}
		r.from = t.data.NewReader(task.Memory(), task, skip)
		return r, nil
	}}, nil
}

type tableReader struct {
	task        *engine.Task
	from        *dataset.Reader
	row         *table.Row
	arrangement []int
	arranged    table.Row
}

func (r *tableReader) read(split int, record *Record, each func(Record) error) error {
	rows, at := 0, record.at
	return r.from.Read(split, func(row *table.Row) error {
		if r.arrangement != nil {
			r.arranged.Arrange(row, r.arrangement)
			row = &r.arranged
		}
		if at.row != row {
			at.row, r.row = row, row
		}
		if rows++; rows%256 == 0 && r.task.Err() != nil {
			return r.task.Err()
		}
		return each(Record{at: at})
	})
}

func (r *tableReader) skip(cause error) {
	r.task.Warn("bad rows", "skipped "+cause.Error())
	r.task.WarnCount("bad rows skipped: %d", 1)
}

func (r *tableReader) document() string { return r.row.File() }

func (r *tableReader) position() string { return fmt.Sprintf("%s:%d", r.row.File(), r.row.Line()) }

func (r *tableReader) close() { r.from.Close() }

// Row is a row of a table, valid as long as its [Record]. Columns count from 0.
type Row struct{ row *table.Row }

// Row returns the row of a record that comes from a table.
func (r *Record) Row() Row { // a copy of the record would cost more than reading the row
	if r.at.row == nil {
		panic("the record has no Row, since the job's Input is not a table")
	}
	return Row{r.at.row}
}

// Len returns the number of cells.
func (r Row) Len() int { return r.row.Len() }

// Cell returns the text of a cell, in UTF-8 and without its quotes. A null is empty.
func (r Row) Cell(column int) []byte { return r.row.Cell(column) }

// Trimmed is [Row.Cell] without the spaces and tabs around it.
func (r Row) Trimmed(column int) []byte { return r.row.Trimmed(column) }

// Batch appends a column's trimmed cell in this row, and then in the following
// rows that are ready, if any. A mapper that is too short to be worth a call for
// each row can work on these, and then [Row.Skip] them.
func (r Row) Batch(cells [][]byte, column int) [][]byte { return r.row.Batch(cells, column) }

// Skip moves on by count rows within the batch. The mapper is next called for
// the row after that one.
func (r Row) Skip(count int) { r.row.Skip(count) }

// Float reads a cell as a number, which may have a decimal comma. Its error is
// that of a bad row.
func (r Row) Float(column int) (float64, error) { return r.row.Float(column) }

// Time reads a cell as a time in ISO 8601, Unix time or another usual form. A
// time with no zone is in UTC. Its error is that of a bad row, also for a date
// such as 01/02/2024 that reads two ways.
func (r Row) Time(column int) (time.Time, error) { return r.row.Time(column) }

// DecimalMark returns the mark that a column uses in this row's file: '.', ','
// or 0 if the file does not show it.
func (r Row) DecimalMark(column int) byte { return byte(r.row.DecimalMark(column)) }

// Errorf returns the error of a bad row. A mapper that returns it stops the job,
// or under --skip-bad-rows goes on to the next row.
func (r Row) Errorf(format string, args ...any) error { return r.row.Errorf(format, args...) }
