package csv

import (
	"strconv"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// layoutOfResult is detect for a job's result. Its first row says all: a word that
// starts with # is no comment, and one that holds commas shows no separator.
func layoutOfResult(text []byte, unnamed []string, noQuotes bool) *format.Layout {
	layout := &format.Layout{NoQuotes: noQuotes}
	var first sampleRow
	for _, layout.Separator = range []byte("\t,;") {
		if rows, _ := sampleRows(text, 1, layout, 1); len(rows) > 0 {
			first = rows[0]
		}
		if first.extent > 1 {
			break
		}
	}
	if first.extent == 0 {
		return layout
	}
	_, err := strconv.ParseFloat(first.cells[first.extent-1], 64)
	switch isHeader := err != nil && first.extent > 1; {
	case isHeader:
		layout.Columns, layout.Above = first.cells[:first.extent], first.next-1
	case first.extent == len(unnamed):
		layout.Columns = unnamed
	default:
		numberColumns(layout, []sampleRow{first})
	}
	layout.Marks, layout.Widest = make([]decimal.Mark, len(layout.Columns)), len(first.cells)
	return layout
}
