package record

import (
	"slices"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Single makes batches of one row, for records so long that a call for each costs little.
type Single struct {
	Buffer
	Row Row
}

// Open starts on a file.
func (s *Single) Open(file string, columns int, locate func(line int64) string) {
	s.Row = Row{
		File: file, Locate: locate,
		Cells: make([]Span, columns), Nulls: make([]bool, columns), Marks: make([]decimal.Mark, columns),
	}
}

// Begin starts a row, whose cells are all null.
func (s *Single) Begin() {
	s.Data, s.Row.Rest = s.Data[:0], nil
	for column := range s.Row.Cells {
		s.Row.Cells[column], s.Row.Nulls[column] = Span{}, true
	}
}

// Set copies a cell into the row. An empty one stays null.
func (s *Single) Set(column int, cell []byte) {
	if len(cell) > 0 {
		s.Fill(column, len(cell), func(data []byte) []byte { return append(data, cell...) })
	}
}

// Fill makes a cell of what write appends, which is at most about size bytes.
func (s *Single) Fill(column, size int, write func(data []byte) []byte) {
	start := len(s.Data)
	s.Data = write(s.Reserve(s.Data, size))
	s.Row.Cells[column], s.Row.Nulls[column] = Span{uint32(start), uint32(len(s.Data))}, false
}

// End returns the row.
func (s *Single) End() *Row {
	s.Data = slices.Grow(s.Data, chunk.Slack)
	s.Row.Data = s.Data
	return &s.Row
}
