package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

const (
	separators   = "\t;|," // on a tie the first wins: commas turn up inside cells most
	noSeparator  = 0xFF    // a byte that UTF-8 never holds
	separatorTry = 200     // rows on which each separator is tried
	sampleSize   = 1000    // rows that show the header and the decimal marks
)

// detect finds the layout of a CSV or TSV file.
func detect(name string, head textHead, options format.Options) (*format.Layout, error) {
	text := head.wholeLines()
	if len(text) == 0 && !head.Whole {
		return nil, fmt.Errorf("%s:1: %w", name, errLongRow)
	}
	if options.Separator != 0 && !format.CanSeparate(options.Separator) {
		return nil, fmt.Errorf("%q cannot separate cells", options.Separator)
	}
	if options.ResultColumns != nil {
		return layoutOfResult(text, options.ResultColumns, options.NoQuotes), nil
	}
	layout := &format.Layout{Separator: options.Separator, NoQuotes: options.NoQuotes}
	var names []string // that the header is known to hold
	if !options.NoHeader {
		names = slices.DeleteFunc(slices.Clone(options.Need), func(name string) bool {
			return isNumber(name) || len(record.Trim([]byte(name))) == 0
		})
	}
	top := readPreamble(text)
	layout.Separator = cmp.Or(layout.Separator, top.separator)
	if layout.Separator == 0 {
		layout.Separator = findSeparator(top.rest, *layout, names)
	}
	rows, err := sampleRows(top.rest, top.lines+1, layout, sampleSize)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w%s", name, top.lines+1, err, quoteCure)
	}
	rows = append(top.rowsAmong(layout, rows, names, options.NoHeader), rows...)
	if len(rows) == 0 {
		layout.Above = chunk.CountLineEnds(text) + 1
		return layout, nil
	}
	if options.NoHeader {
		numberColumns(layout, rows)
	} else {
		rows = takeHeader(layout, name, rows, names)
	}
	allowEmptyCells(layout, rows)
	layout.Marks = findMarks(rows, layout, decimal.Mark(options.Decimal))
	return layout, nil
}

// preamble is the run of blank lines and comments that opens a file.
type preamble struct {
	lines     int64
	comments  [][]byte // by line; nil for the other lines
	separator byte     // from Excel's «sep=;»
	rest      []byte
}

func readPreamble(text []byte) preamble {
	top := preamble{rest: text}
	for len(top.rest) > 0 {
		end := skipLines(top.rest, 1)
		line := bytes.TrimRight(top.rest[:end], "\r\n")
		switch hint := bytes.Trim(line, `"`); {
		case len(hint) == 5 && bytes.EqualFold(hint[:4], []byte("sep=")) && format.CanSeparate(hint[4]):
			top.separator, line = hint[4], nil
		case len(record.Trim(line)) == 0:
			line = nil
		case line[0] != '#':
			return top
		}
		top.lines, top.comments, top.rest = top.lines+1, append(top.comments, line), top.rest[end:]
	}
	return top
}

// rowsAmong returns the last lines that start with # but belong to the
// table: data such as «#ff0000,3», or a header such as «#,name» or «# x,y».
func (p preamble) rowsAmong(layout *format.Layout, below []sampleRow, names []string, noHeader bool) []sampleRow {
	width, _ := commonest(below, func(r sampleRow) int { return len(r.cells) })
	var rows []sampleRow
	for i, comment := range slices.Backward(p.comments) {
		if comment == nil {
			continue
		}
		parsed, _ := sampleRows(comment, int64(i+1), layout, 1)
		if len(parsed) == 0 || len(parsed[0].cells) < 2 || width > 0 && len(parsed[0].cells) != width {
			break
		}
		if bytes.HasPrefix(comment, []byte("# ")) || bytes.HasPrefix(comment, []byte("##")) {
			parsed[0].cells[0] = strings.TrimLeft(parsed[0].cells[0], "# ")
			if !noHeader && rows == nil && len(below) > 0 && !below[0].holds(names) &&
				(parsed[0].holds(names) || looksLikeData(below[0], below[1:]) && !looksLikeData(parsed[0], below)) {
				return parsed
			}
			break
		}
		rows = append(rows, parsed[0])
	}
	slices.Reverse(rows)
	return rows
}

// findSeparator returns the separator that shows the names, or else the one
// that gives most rows the same number of cells.
func findSeparator(text []byte, layout format.Layout, names []string) byte {
	// The cells of a table with one column may hold any separator.
	header := bytes.Trim(text[:skipLines(text, 1)], "\"\r\n")
	if len(names) == 1 && (record.Columns{string(record.Trim(header))}).Holds(names) {
		return noSeparator
	}
	best, bestScore := byte(','), 0
	for _, layout.Separator = range []byte(separators) {
		if layout.Separator != ',' && bytes.IndexByte(text, layout.Separator) < 0 {
			continue
		}
		rows, _ := sampleRows(text, 1, &layout, separatorTry)
		_, score := commonest(rows, func(r sampleRow) int {
			if r.odd || len(r.cells) < 2 {
				return 0
			}
			return len(r.cells)
		})
		if slices.ContainsFunc(rows, func(r sampleRow) bool { return len(r.cells) > 1 && r.holds(names) }) {
			score += separatorTry + 1
		}
		if score > bestScore {
			best, bestScore = layout.Separator, score
		}
	}
	return best
}

// numberColumns names the columns of a table that has no header.
func numberColumns(l *format.Layout, rows []sampleRow) {
	width, _ := commonest(rows, func(r sampleRow) int { return len(r.cells) })
	for i := range filledWidth(rows, width) {
		l.Columns = append(l.Columns, strconv.Itoa(i+1))
	}
	l.Above = rows[0].line - 1
}

// filledWidth returns how many of width columns are left without the empty ones
// at the end.
func filledWidth(rows []sampleRow, width int) (filled int) {
	for _, row := range rows {
		if len(row.cells) <= width {
			filled = max(filled, row.extent)
		}
	}
	return filled
}

// takeHeader names the columns and returns the data rows.
func takeHeader(l *format.Layout, file string, rows []sampleRow, names []string) []sampleRow {
	at := slices.IndexFunc(rows, func(r sampleRow) bool { return r.holds(names) })
	named := at >= 0
	if !named {
		at = guessHeader(rows)
	}
	header, data := rows[at], rows[at+1:]
	l.Columns, l.Above = header.cells[:filledWidth(rows[at:], len(header.cells))], header.next-1
	if !named && looksLikeData(header, data) {
		l.Doubt = fmt.Sprintf("%s:%d: the first row looks like data but is read as the header; "+
			"if it is data, use --no-header", file, header.line)
	}
	for _, row := range rows[:at] {
		mayBeData := row.extent > 1 && !named || row.extent >= len(l.Columns) && looksLikeData(row, data)
		if l.Doubt == "" && !row.isComment() && mayBeData {
			l.Doubt = fmt.Sprintf("%s:%d: this row is skipped as a title, since the header is on line %d",
				file, row.line, header.line)
		}
	}
	return data
}

// guessHeader returns the index of the first row that is no title.
func guessHeader(rows []sampleRow) int {
	usual, _ := commonest(rows, func(r sampleRow) int {
		if r.extent < 2 {
			return 0
		}
		return r.extent
	})
	first := slices.IndexFunc(rows, func(r sampleRow) bool { return r.extent >= 2 })
	if first < 0 {
		return 0
	}
	// A title of several cells gives itself away only by a wider header below it.
	at := slices.IndexFunc(rows, func(r sampleRow) bool { return r.extent >= usual })
	if !looksLikeData(rows[at], rows[at+1:]) {
		return at
	}
	return first
}

// allowEmptyCells decides whether rows may have empty cells past the columns.
// Where the last column is often empty itself, such a cell may as well come
// from an unquoted separator that has pushed the others along.
func allowEmptyCells(l *format.Layout, rows []sampleRow) {
	width := len(l.Columns)
	usual, _ := commonest(rows, func(r sampleRow) int { return len(r.cells) })
	l.Widest = chunk.LongestRecord
	if slices.ContainsFunc(rows, func(r sampleRow) bool { return r.extent < width && len(r.cells) >= width }) {
		l.Widest = max(width, usual)
	}
}
