package csv

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
)

// textHead is the start of a text, from which its layout is found.
type textHead struct {
	Text  []byte
	Whole bool // nothing follows
}

// readHead reads enough of text to show its layout.
func readHead(text io.Reader) (textHead, error) {
	const enoughLines = 200
	var head bytes.Buffer
	for size := int64(128 << 10); ; size *= 2 {
		_, err := io.CopyN(&head, text, size-int64(head.Len()))
		if errors.Is(err, io.EOF) {
			return textHead{head.Bytes(), true}, nil
		}
		lines := chunk.CountLineEnds(head.Bytes())
		if err != nil || lines >= enoughLines || lines >= 3 && size >= 4<<20 || size >= chunk.LongestRecord {
			return textHead{Text: head.Bytes()}, err
		}
	}
}

// wholeLines returns the text without a last line that may be cut short.
func (h textHead) wholeLines() []byte {
	if h.Whole {
		return h.Text
	}
	return h.Text[:bytes.LastIndexAny(h.Text, "\r\n")+1]
}

// skipLines returns the offset in text after so many lines.
func skipLines(text []byte, lines int64) int {
	rest := text
	for ; lines > 0 && len(rest) > 0; lines-- {
		_, rest = chunk.CutLine(rest)
	}
	return len(text) - len(rest)
}

// sampleRow is a row of the head that is not blank.
type sampleRow struct {
	cells      []string // trimmed
	extent     int      // cells up to the last that is filled
	line, next int64    // its first line, and the one after its last
	odd        bool     // its quotes make no sense with this separator
}

// samplers saves making buffers for each of many small files.
var samplers = sync.Pool{New: func() any { return new(scanner) }}

// sampleRows returns up to limit rows of text, which starts on the given line.
// If the first has a broken quote, there is no header to be had, and it fails.
func sampleRows(text []byte, line int64, layout *format.Layout, limit int) ([]sampleRow, error) {
	var rows []sampleRow
	s := samplers.Get().(*scanner)
	defer samplers.Put(s)
	s.reset(bytes.NewReader(text), layout.Separator, !layout.NoQuotes, line)
	for len(rows) < limit {
		verbatim := s.verbatim
		if err := s.scan(); err != nil {
			if len(rows) == 0 && !errors.Is(err, io.EOF) {
				return nil, err
			}
			if !errors.Is(err, errRunaway) {
				break
			}
			continue
		}
		row := sampleRow{extent: extent(&s.row), line: s.row.Line, next: s.line, odd: s.verbatim > verbatim}
		start := s.row.Cells[0].Start
		whole := string(s.data[start:s.at])
		row.cells = make([]string, len(s.row.Cells))
		for i, cell := range s.row.Cells {
			row.cells[i] = strings.Trim(whole[cell.Start-start:cell.End-start], " \t")
		}
		if row.extent > 0 {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// commonest returns the positive value that measure gives most often, the
// earliest among equals, and how often.
func commonest(rows []sampleRow, measure func(sampleRow) int) (value, times int) {
	seen := map[int]int{}
	for _, row := range rows {
		seen[measure(row)]++
	}
	for _, row := range rows {
		if m := measure(row); m > 0 && seen[m] > times {
			value, times = m, seen[m]
		}
	}
	return value, times
}

// holds reports whether the row has each of names, of which there is at least one.
func (r sampleRow) holds(names []string) bool {
	return len(names) > 0 && record.Columns(r.cells).Holds(names)
}

func (r sampleRow) isComment() bool { return strings.HasPrefix(r.cells[0], "#") }
