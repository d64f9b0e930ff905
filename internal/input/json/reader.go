package json

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// The limits of a batch. Documents are often joined, so they come in greater numbers.
const (
	batchRows  = 128
	batchCells = 16 << 10
	batchBytes = 96 << 10
)

// reader reads the records of a file, or of a piece of JSON Lines.
type reader struct {
	in        *format.Input
	isRelined bool // the file is not JSON Lines, so its lines are unknown
	scanner   Scanner
	line      int64 // where the scanner is
	count     int64 // of records so far, bad ones too
	mostRows  int

	fields  []field // of a document
	warned  bool
	columns columnReader // of a table

	row   record.Row
	data  record.Buffer
	cells []record.Span
	nulls []bool
}

func (r *reader) Open(in *format.Input) (*format.Layout, error) {
	r.in, r.isRelined, r.count, r.warned = in, in.Sharing == format.Unshared, 0, false
	r.line, r.row = max(in.Cut.Line, 1), record.Row{File: in.Name}
	r.scanner.Reset(nil)
	r.fields = r.fields[:0]
	for _, wanted := range in.Request.Fields {
		r.fields = append(r.fields, field{Field: wanted})
	}
	if r.isRelined {
		if isWanted, err := r.reline(); !isWanted {
			return nil, err
		}
	} else if in.Layout == nil {
		r.row.Locate = in.WhereLine
	}
	switch {
	case !in.Request.IsTable:
		return &format.Layout{Sparse: true}, nil
	case in.Layout == nil:
		return r.describe()
	}
	return in.Layout, nil
}

// reline has the file read in any layout. Such files in a folder are often settings
// or metadata, so it skips them unless their first record has the job's first field.
func (r *reader) reline() (isWanted bool, _ error) {
	r.in.Begin(source.Reading{Boundary: chunk.Lines, Filter: oneALine})
	r.row.Locate = func(number int64) string { return fmt.Sprintf("%s, record %d", r.row.File, number) }
	request, need := r.in.Request, r.in.Need()
	if r.in.Named || len(need) == 0 {
		return true, nil
	}
	reason := fmt.Sprintf("it is JSON, but does not start with a record that has the field %q", need[0])
	if request.IsTable {
		r.fields = append(r.fields, field{Field: format.Field{Name: need[0]}, asJSON: true})
	} else {
		reason += "; " + request.Fields[0].Flag + " names another"
	}
	switch err := r.seek(); {
	case err == nil:
		r.scanner.NextRecord()
		_, err = r.readFields(nil)
		r.rewind()
		if err == nil && r.fields[0].match != noMatch {
			return true, nil
		}
	case !errors.Is(err, io.EOF) && !errors.Is(err, chunk.ErrTooLong):
		return false, err
	}
	return false, r.in.Refuse(source.Unreadable(reason))
}

func (r *reader) Select(columns []int) {
	request := r.in.Request
	if !request.IsTable {
		r.fields, r.mostRows = r.fields[:len(columns)], batchCells
		r.row.IsText = len(columns) == 1
		return
	}
	r.fields = r.fields[:0]
	r.columns.reset(r.in.Layout.Columns, columns, request)
	r.row.Marks, r.mostRows = r.columns.marks, batchRows
	if request.Decimal != 0 { // it holds for strings and not for numbers, and a batch has one mark
		r.mostRows = 1
	}
}

func (r *reader) Close() { r.data.Shrink() }

// seek moves to the next record, through as many chunks as it takes.
func (r *reader) seek() error {
	for !r.passBlank() {
		text, err := r.in.Next()
		if err != nil {
			return err
		}
		r.scanner.Reset(text)
	}
	return nil
}

// passBlank moves to the chunk's next record, and reports whether there is one.
func (r *reader) passBlank() bool {
	s := &r.scanner
	blank := s.text[s.at:skipBlank(s.text, s.at)]
	s.at += len(blank)
	switch {
	case r.isRelined:
		r.line = r.count + 1
	case string(blank) == "\n":
		r.line++
	default:
		r.line += chunk.CountLineEnds(blank)
	}
	return s.at < len(s.text)
}

// rewind goes back to the start of the current record.
func (r *reader) rewind() { r.scanner.at, r.scanner.err = r.scanner.start, nil }

// Next ends a batch before a bad record, a blank line or the end of a chunk.
func (r *reader) Next() (*record.Row, error) {
	if err := r.seek(); errors.Is(err, io.EOF) {
		return nil, cmp.Or(r.checkNames(), err)
	} else if err != nil {
		return nil, err
	}
	data := r.data.Reserve(r.data.Data[:0], len(r.scanner.text))
	r.row.Line, r.cells, r.nulls = r.line, r.cells[:0], r.nulls[:0]
	rows, width := 0, 0
	for more := true; more; more = r.passBlank() && r.line == r.row.Line+int64(rows) {
		grown, err := r.readRecord(data)
		if err != nil && rows > 0 {
			r.rewind()
			break
		}
		r.count++
		if err != nil {
			r.scanner.SkipLine()
			return nil, r.row.Errorf("%w", err)
		}
		if err := r.checkFields(); err != nil {
			return nil, err
		}
		data, rows, width = grown, rows+1, cmp.Or(width, len(r.cells))
		if rows == r.mostRows || len(data) >= batchBytes || len(r.cells) >= batchCells {
			break
		}
	}
	r.data.Data = slices.Grow(data, chunk.Slack)
	r.row.Data, r.row.Cells, r.row.Ahead = r.data.Data, r.cells[:width], rows-1
	if r.in.Request.IsTable || len(r.fields) > 1 {
		r.row.Nulls = r.nulls[:width]
	}
	return &r.row, nil
}

// readRecord appends a record's cells to the batch, and their text to data.
func (r *reader) readRecord(data []byte) ([]byte, error) {
	r.scanner.NextRecord()
	if r.in.Request.IsTable {
		return r.readColumns(data)
	}
	if len(r.fields) == 0 {
		r.scanner.SkipLine()
		return data, nil
	}
	start := len(data)
	data, err := r.readFields(data)
	for i := range r.fields {
		if i > 0 {
			data = append(data, r.fields[i].value...)
		}
		if len(r.fields) > 1 {
			r.nulls = append(r.nulls, r.fields[i].isNull())
		}
		r.cells = append(r.cells, record.Span{Start: uint32(start), End: uint32(len(data))})
		data = append(data, '\n')
		start = len(data)
	}
	return data, err
}

// readFields appends the first field to data, which spares a huge text a copy.
func (r *reader) readFields(data []byte) ([]byte, error) {
	s, text := &r.scanner, &r.fields[0]
	text.reset(data)
	for i := 1; i < len(r.fields); i++ {
		r.fields[i].reset(r.fields[i].value[:0])
	}
	for s.NextMember() {
		if string(s.Name()) == text.Name && s.IsString() && !r.othersMayRead(text.Name) {
			text.value, text.match, text.hasNull = s.AppendString(text.value[:text.start]), exactMatch, false
			continue
		}
		name, value := s.Name(), s.Value()
		for i := 0; i < len(r.fields) && s.Err() == nil; i++ {
			if err := r.fields[i].offer(r.fields[i].Name, name, value); err != nil {
				return data, err
			}
		}
	}
	return text.value, s.Err()
}

// othersMayRead reports whether a field but the first has a path that starts with a member's name.
func (r *reader) othersMayRead(name string) bool {
	for i := 1; i < len(r.fields); i++ {
		if path := r.fields[i].Name; len(path) >= len(name) && strings.EqualFold(path[:len(name)], name) {
			return true
		}
	}
	return false
}
