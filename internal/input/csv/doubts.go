package csv

import (
	"bytes"
	"fmt"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

const backslashCause = `the file seems to write a quote in a cell as \", where CSV has ""; save it again that way`

// hasEscapedQuote reports whether the row that was last scanned holds a quote after a backslash.
func (r *reader) hasEscapedQuote() bool {
	return bytes.Contains(r.data[min(r.rowStart, r.at):r.at], []byte(`\"`))
}

// doubt warns, once for a part, of a row that is valid but may not be what its writer meant.
func (r *reader) doubt(hasVerbatim bool) {
	switch {
	case r.part == nil:
		return
	case hasVerbatim && r.hasEscapedQuote():
		r.part.Warn("backslash", func() string {
			return r.row.Where() + ": a cell keeps its quotes and backslashes; " + backslashCause
		})
	case r.line > r.row.Line+1 && r.swallowsRows():
		r.part.Warn("swallowed rows", func() string {
			return fmt.Sprintf("%s: a quoted cell runs on to line %d, over lines that look like rows%s",
				r.row.Where(), r.line-1, quoteCure)
		})
	default:
		return
	}
	r.part = nil
}

// swallowsRows reports whether the row would be several whole ones if a cell's quotes were text.
func (r *reader) swallowsRows() bool {
	width := len(r.layout.Columns)
	for column := 0; width > 1 && column < width; column++ {
		first, rest := chunk.CutLine(r.row.Cell(column))
		if len(rest) == 0 || r.countCells(first) != width-column {
			continue
		}
		balance := 0 // lines that fit, less those that do not
		for len(rest) > 0 {
			var line []byte
			line, rest = chunk.CutLine(rest)
			if len(rest) == 0 && r.countCells(line) == column+1 && balance >= 0 {
				return true
			}
			if r.countCells(line) == width {
				balance++
			} else {
				balance--
			}
		}
	}
	return false
}

// countCells returns 0 for a line whose separators are those of prose or of indented code.
func (r *reader) countCells(line []byte) int {
	isProse := r.separator != '\t' && bytes.Contains(line, []byte{r.separator, ' '})
	if isProse || r.separator == '\t' && bytes.HasPrefix(line, []byte{'\t'}) {
		return 0
	}
	return bytes.Count(line, []byte{r.separator}) + 1
}
