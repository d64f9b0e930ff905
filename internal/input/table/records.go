package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/input/jsonline"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// StartsWithRecord reports whether text begins as JSON Lines does.
func StartsWithRecord(text []byte) bool {
	rest, opens := bytes.CutPrefix(text, []byte("{"))
	rest = bytes.TrimLeft(rest, " \t\r\n")
	return opens && len(rest) > 0 && (rest[0] == '"' || rest[0] == '}')
}

// Records reads JSON Lines as rows. A null, a NaN or an absent field is a null
// cell, and an array or object is its JSON. Reset prepares its zero value.
type Records struct {
	window
	ends    []uint32 // of the lines in the window that are unread
	found   []uint32
	line    int64
	columns Columns
	index   map[string]int
	wanted  []bool
	paths   []int // columns that may lie inside objects
	options Options
	scanner jsonline.Scanner
	row     Row
}

// Reset starts on text, which begins with the given line.
func (r *Records) Reset(name string, text io.Reader, columns Columns, options Options, line int64) {
	r.reset(text)
	r.ends, r.line, r.options, r.paths = nil, line, options, nil
	r.columns, r.index, r.wanted = columns, make(map[string]int, len(columns)), slices.Repeat([]bool{true}, len(columns))
	for i, column := range columns {
		if r.index[column] = i; !isNoPath(column) && slices.Contains(options.Need, column) {
			r.paths = append(r.paths, i)
		}
	}
	r.row = Row{file: name, data: slices.Grow(r.row.data[:0], 4<<10), cells: make([]Span, len(columns)), marks: make([]decimal.Mark, len(columns)), nulls: make([]bool, len(columns))}
}

// Columns returns the names of the fields.
func (r *Records) Columns() Columns { return r.columns }

// Select leaves the other cells empty.
func (r *Records) Select(columns []int) {
	clear(r.wanted)
	for _, column := range columns {
		r.wanted[column] = true
	}
}

// Next returns the next record.
func (r *Records) Next() (*Row, error) {
	for {
		line, err := r.nextLine()
		if errors.Is(err, errLongRow) {
			return nil, fmt.Errorf("%s:%d: %w", r.row.file, r.line, err)
		}
		if err != nil {
			return nil, err
		}
		if !jsonline.IsBlank(line) {
			return &r.row, r.parse(line)
		}
	}
}

func (r *Records) nextLine() ([]byte, error) {
	for len(r.ends) == 0 {
		if r.ended {
			return nil, io.EOF
		}
		if err := r.slide(); err != nil {
			return nil, err
		}
		r.found = find(r.found[:0], r.data, 0, targets{'\n', '\r', '\n', '\r'})
		r.ends = r.found
	}
	end := int(r.ends[0])
	if isCRLF(r.data, end) {
		r.ends, end = r.ends[1:], end+1
	}
	line := r.data[r.at : end+1]
	r.ends, r.at, r.row.line, r.line = r.ends[1:], end+1, r.line, r.line+1
	return line, nil
}

func (r *Records) parse(line []byte) error {
	s := &r.scanner
	r.row.data = r.row.data[:0]
	for i := range r.row.cells {
		r.row.cells[i], r.row.nulls[i] = Span{}, true
	}
	s.Reset(line)
	for column, found := 0, s.NextRecord(); found && s.NextMember(); column++ {
		// Fields mostly come in the same order, which saves looking them up.
		known := column < len(r.columns) && r.columns[column] == string(s.Name())
		if !known {
			column, known = r.index[string(Trim(s.Name()))]
		}
		switch {
		case known && r.wanted[column]:
			r.take(column)
		case known || r.options.Only:
			s.Value()
		default:
			if s.Value(); s.Err() == nil {
				return r.row.Errorf("the file has more than %d different fields, too many for columns", mostFields)
			}
		}
	}
	if s.Err() != nil {
		return r.row.Errorf("%w", s.Err())
	}
	for _, column := range r.paths {
		if descend(s, line, r.columns[column]) {
			r.take(column)
		}
	}
	return nil
}

// take makes the scanner's next value a cell.
func (r *Records) take(column int) {
	row, start, isString := &r.row, len(r.row.data), r.scanner.IsString()
	if row.marks[column] = decimal.Unknown; isString {
		row.data, row.marks[column] = r.scanner.AppendString(row.data), decimal.Mark(r.options.Decimal)
	} else if value := r.scanner.Value(); string(value) != "null" && string(value) != "NaN" {
		row.data = append(row.data, value...)
	}
	row.cells[column], row.nulls[column] = Span{uint32(start), uint32(len(row.data))}, !isString && len(row.data) == start
}
