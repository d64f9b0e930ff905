package csv

import (
	"errors"
	"slices"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/value/decimal"
	"github.com/rankfold/rankfold/internal/value/timestamp"
)

func isNumber(cell string) bool {
	var number decimal.Number
	return number.Parse([]byte(cell), decimal.Point) == nil
}

// isFigure reports whether a cell is a number or a time, as no name is.
func isFigure(cell string) bool {
	_, err := timestamp.Format{}.Parse([]byte(cell))
	return !errors.Is(err, timestamp.ErrSyntax) || isNumber(cell)
}

func hasFigures(row sampleRow) bool { return slices.ContainsFunc(row.cells, isFigure) }

// looksLikeData reports whether row has a figure, or a cell that comes again
// further down its column.
func looksLikeData(row sampleRow, below []sampleRow) bool {
	return hasFigures(row) || slices.ContainsFunc(below, func(other sampleRow) bool {
		for i, cell := range row.cells[:min(len(row.cells), len(other.cells))] {
			if cell != "" && cell == other.cells[i] {
				return true
			}
		}
		return false
	})
}

// marksShown records which decimal marks some cells give away.
type marksShown struct{ point, comma bool }

func (m *marksShown) add(mark decimal.Mark) {
	m.point = m.point || mark == decimal.Point
	m.comma = m.comma || mark == decimal.Comma
}

func (m marksShown) mark() decimal.Mark {
	switch {
	case m.point == m.comma:
		return decimal.Unknown
	case m.point:
		return decimal.Point
	}
	return decimal.Comma
}

// findMarks returns each column's decimal mark. A column that does not show its
// own follows the others, but to a comma only where semicolons separate the
// cells: elsewhere «1,2» is as likely a list.
func findMarks(rows []sampleRow, layout *format.Layout, given decimal.Mark) []decimal.Mark {
	marks := slices.Repeat([]decimal.Mark{given}, len(layout.Columns))
	if given != decimal.Unknown {
		return marks
	}
	var file marksShown
	columns := make([]marksShown, len(marks))
	for _, row := range rows {
		for i, cell := range row.cells[:min(len(row.cells), len(marks))] {
			mark := decimal.Shown([]byte(cell))
			columns[i].add(mark)
			file.add(mark)
		}
	}
	for i, column := range columns {
		marks[i] = column.mark()
		if column == (marksShown{}) && (file.mark() == decimal.Comma) == (layout.Separator == ';') {
			marks[i] = file.mark()
		}
	}
	return marks
}
