package mapreduce

import (
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input/record"
)

// Input is where a mapper's records come from: [Lines], [Documents], [Table],
// [Range] or [OpenTable].
type Input interface {
	// open is called on every rank.
	open(*Driver, reading) (*opened, error)
}

// reading is what a program may do with an input, in this job or a later one.
type reading struct{ mayReread, seesSplits bool }

type opened struct {
	splits    engine.Source
	newReader func(*engine.Task) reader
}

// reader reads splits on one thread.
type reader interface {
	// read fills in record and passes it to each, whose error it returns unchanged.
	read(split int, record *Record, each func(Record) error) error
	document() string
	// position names the current record in a message. It may be slow.
	position() string
	close()
}

// Record is one line, document, table row or integer. It is valid only during
// the call that is given it.
type Record struct {
	Bytes  []byte // the line without its end, or the document, in UTF-8; nil for a table
	Number int64  // the integer from a [Range]

	at *cursor
}

type cursor struct {
	task   *engine.Task
	reader reader
	row    *record.Row // the current one, if the input is a table
}

// Document returns the name of the file, or of the document within a file, that
// the record comes from.
func (r *Record) Document() string { return r.at.reader.document() }

// Row returns the row of a record that comes from a table. It panics for any other.
func (r *Record) Row() Row { // a copy of the record would cost more than reading the row
	if r.at.row == nil {
		panic("the record has no Row, since the job's Input is not a table")
	}
	return Row{r.at.row}
}

// Increment is [Task.Increment].
func (r *Record) Increment(counter string, n int64) { r.at.task.Count(counter, n) }

// Files is an [Input] that reads the files named on the command line, or those
// given to [Files.From].
type Files struct {
	unit    unit
	columns []string
	paths   []string // nil: the command line's
}

// unit is what one record of a file is.
type unit uint8

const (
	aLine unit = iota
	aDocument
	aRow
)

// Lines reads text line by line.
func Lines() Files { return Files{unit: aLine} }

// Documents reads whole documents: files, members of archives, or the texts of
// JSON Lines, CSV or Parquet records. Each must fit in a thread's memory.
func Documents() Files { return Files{unit: aDocument} }

// Table reads rows of CSV, TSV, JSON Lines, Parquet or Arrow. [Record.Row] has the
// given columns, in that order, or all of them if none is given. Columns go by name, in
// any letter case, or by number from 1.
func Table(columns ...string) Files { return Files{unit: aRow, columns: slices.Clone(columns)} }

// From returns f reading these paths, and not the command line's. A path may be
// a file, a folder, a pattern or any other input that a command takes.
func (f Files) From(paths ...string) Files {
	f.paths = append([]string{}, paths...)
	return f
}

func (f Files) open(d *Driver, use reading) (*opened, error) {
	if f.paths == nil {
		f.paths = d.Args()
	}
	if f.unit != aRow {
		plan, err := d.list(f.paths, use, f.unit != aDocument)
		return openText(plan, f.unit == aDocument), err
	}
	t, err := OpenTable(d, f.paths, TableOptions{Need: f.columns, Only: len(f.columns) > 0})
	if err != nil {
		return nil, err
	}
	t.arrangement = t.data.Needed
	return t.open(d, use)
}
