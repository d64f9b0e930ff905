package mapreduce

import (
	"cmp"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/output"
)

// TableOptions say how to read a table. What is left zero comes from the flags,
// such as --separator and --skip-bad-rows, or else from the files.
type TableOptions struct {
	Separator   byte
	NoHeader    bool // the first row is data, and the columns are called 1, 2, 3…
	NoQuotes    bool // " is an ordinary character
	DecimalMark byte // '.' or ','
	SkipBadRows bool // go on past a bad row, and warn of how many there were
	// Need holds the columns, by name or number, that every file must have.
	Need []string
	// Only promises that no other columns are looked at, which saves reading them.
	Only bool
}

// over returns the options that o makes of those from the flags.
func (o TableOptions) over(flags format.Options) format.Options {
	flags.Separator, flags.Decimal = cmp.Or(o.Separator, flags.Separator), cmp.Or(o.DecimalMark, flags.Decimal)
	flags.NoHeader, flags.NoQuotes = o.NoHeader || flags.NoHeader, o.NoQuotes || flags.NoQuotes
	flags.SkipBadRows = o.SkipBadRows || flags.SkipBadRows
	flags.Need, flags.Only = o.Need, o.Only
	return flags
}

// TableInput is a table whose columns are known. It is an [Input], for any
// number of jobs. Its rows have all its columns.
type TableInput struct {
	driver      *Driver
	data        *input.Table
	plan        *input.Plan
	skipBadRows bool
	arrangement []int
}

// OpenTable reads the headers of the files at paths, for a program that must see
// a table's columns before it makes its job; otherwise [Table] is simpler. Files
// line up by the names of their columns. Every rank must call it.
func OpenTable(d *Driver, paths []string, options TableOptions) (*TableInput, error) {
	job := d.state().Job
	d.state().Input.AllColumns = !options.Only
	plan, err := d.list(paths, reading{mayReread: true, seesSplits: true}, true) // a table is read more than once
	if err != nil {
		return nil, err
	}
	reading := options.over(d.state().Input.Table)
	reading.Types = job.Output().Format() == output.Parquet || job.Output().Format() == output.JSONLines
	rank := input.Rank{Comm: job.Comm(), Threads: job.Threads(), Budget: job.Memory()}
	data, err := input.OpenTable(job.Context(), rank, plan, reading)
	if err != nil {
		return nil, err
	}
	job.Uses([]string(data.Columns))
	job.NoteTable(data)
	for _, warning := range data.Warnings {
		d.Warn(warning)
	}
	return &TableInput{driver: d, data: data, plan: plan, skipBadRows: reading.SkipBadRows}, nil
}

// ColumnNames returns the names of the columns.
func (t *TableInput) ColumnNames() []string { return slices.Clone(t.data.Columns) }

// Column returns a result column for the cells of one of the table's, which
// [Rows.Bytes] then takes as [Row.Cell] gives them. A column of Parquet or JSON
// Lines keeps its type in those formats; a column of CSV is [Text].
func (t *TableInput) Column(column int) Column {
	return Column{output.Column{Name: t.data.Columns[column], Type: output.Text, Kept: t.data.Types[column]}}
}

// Needed returns where each column of TableOptions.Need is, counting from 0.
func (t *TableInput) Needed() []int { return slices.Clone(t.data.Needed) }

// Size returns the bytes that the table's files take.
func (t *TableInput) Size() int64 {
	t.driver.state().Job.UsesAllInputs()
	return t.plan.Bytes()
}

// FirstCells returns up to count cells from the top of a column, trimmed and
// without the empty ones. Every rank must call it.
func (t *TableInput) FirstCells(column, count int) ([]string, error) {
	cells, err := t.data.FirstCells(t.driver.Context(), column, count)
	t.driver.state().Job.Uses(cells)
	return cells, err
}

func (t *TableInput) open(*Driver, reading) (*opened, error) {
	return &opened{t.plan, func(task *engine.Task) reader {
		r := &tableReader{task: task, arrangement: t.arrangement}
		var skip func(error)
		if t.skipBadRows {
			skip = r.skip
		}
		r.from = t.data.NewReader(task.Memory(), task, skip)
		r.from.IsTyped = true
		return r
	}}, nil
}

type tableReader struct {
	task        *engine.Task
	from        *input.TableReader
	row         *record.Row
	arrangement []int
	arranged    record.Row
}

func (r *tableReader) read(split int, blank *Record, each func(Record) error) error {
	rows, at := 0, blank.at
	return r.from.Read(split, func(row *record.Row) error {
		if r.arrangement != nil {
			r.arranged.Arrange(row, r.arrangement)
			row = &r.arranged
		}
		if at.row != row {
			at.row, r.row = row, row
		}
		rows++
		if rows%256 == 0 && r.task.Err() != nil {
			return r.task.Err()
		}
		return each(Record{at: at})
	})
}

func (r *tableReader) skip(cause error) {
	r.task.Warn("bad rows", "skipped "+cause.Error())
	r.task.WarnCount("bad rows skipped: %d", 1)
}

func (r *tableReader) document() string { return r.row.File }

func (r *tableReader) position() string { return r.row.Where() }

func (r *tableReader) close() { r.from.Close() }
