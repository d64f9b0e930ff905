package csv

import (
	"bytes"
	"math"
	"slices"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
)

// survey scans a piece for its quotes.
func survey(in *format.Input) (format.Survey, error) {
	s := newSurveyor(in.Layout)
	var above int64
	if in.First {
		above = in.Layout.Above
	}
	for lines, err := range in.Chunks() {
		if err != nil {
			return format.Survey{}, err
		}
		for ; above > 0 && len(lines) > 0; above-- {
			lines = lines[skipLines(lines, 1):]
		}
		s.add(lines)
	}
	s.AllPreamble = above > 0
	return s.Survey, nil
}

// surveyor follows both cases, since a piece does not show whether it starts
// inside a quoted cell.
type surveyor struct {
	format.Survey
	layout *format.Layout
	quotes []uint32
}

func newSurveyor(layout *format.Layout) *surveyor {
	return &surveyor{Survey: format.Survey{EndsQuoted: [2]bool{false, true}}, layout: layout}
}

// add scans the next whole lines.
func (s *surveyor) add(lines []byte) {
	if first := bytes.IndexByte(lines, '"'); first >= 0 && !s.layout.NoQuotes {
		s.quotes = find(s.quotes[:0], lines, first, targets{'"', '"', '"', '"'})
	} else {
		s.quotes = s.quotes[:0]
	}
	if s.FirstRow == 0 {
		if end := s.firstRowEnd(lines, s.EndsQuoted[1]); end > 0 {
			s.FirstRow, s.LinesBefore = s.Bytes+int64(end), s.Lines+chunk.CountLineEnds(lines[:end])
		}
	}
	agreed := s.EndsQuoted[0] == s.EndsQuoted[1]
	s.EndsQuoted[0] = s.endsQuoted(lines, s.EndsQuoted[0])
	if agreed {
		s.EndsQuoted[1] = s.EndsQuoted[0]
	} else {
		s.EndsQuoted[1] = s.endsQuoted(lines, s.EndsQuoted[1])
	}
	s.Bytes, s.Lines = s.Bytes+int64(len(lines)), s.Lines+chunk.CountLineEnds(lines)
}

func (s *surveyor) endsQuoted(text []byte, quoted bool) bool {
	for i := 0; i < len(s.quotes); {
		i, quoted = s.pass(text, i, quoted)
	}
	return quoted
}

// firstRowEnd returns the offset after the first line end that is not quoted,
// or 0.
func (s *surveyor) firstRowEnd(text []byte, quoted bool) int {
	for i, from := 0, 0; ; {
		to := len(text)
		if i < len(s.quotes) {
			to = int(s.quotes[i])
		}
		if !quoted && slices.ContainsFunc(text[from:to], chunk.IsLineEnd) {
			return from + skipLines(text[from:], 1)
		}
		if i == len(s.quotes) {
			return 0
		}
		i, quoted = s.pass(text, i, quoted)
		from = to
	}
}

// pass steps over quote i, or the pair that it starts, by the scanner's rules.
func (s *surveyor) pass(text []byte, i int, quoted bool) (next int, nowQuoted bool) {
	at := int(s.quotes[i])
	if quoted {
		if at+1 < len(text) && text[at+1] == '"' {
			return i + 2, true
		}
		return i + 1, false
	}
	for at--; at >= 0 && text[at] != s.layout.Separator; at-- {
		if text[at] != ' ' {
			return i + 1, chunk.IsLineEnd(text[at])
		}
	}
	return i + 1, true
}

// settle gives each row to the piece in which it starts.
func settle(layout *format.Layout, surveys []format.Survey) []format.Cut {
	cuts, line := make([]format.Cut, len(surveys)), layout.Above+1
	if len(surveys) > 0 && surveys[0].AllPreamble { // so rare that one thread may read the whole file
		for i := range cuts {
			cuts[i] = format.Cut{Empty: i > 0, Extra: math.MaxInt64, Line: line}
		}
		return cuts
	}
	quoted, open := false, 0 // the state between two pieces, and whose row is open
	for i, survey := range surveys {
		cuts[i].Line = line
		line += survey.Lines
		switch {
		case !quoted:
			quoted, open = survey.EndsQuoted[0], i
		case survey.FirstRow == 0:
			cuts[i].Empty = true
			cuts[open].Extra += survey.Bytes
			quoted = survey.EndsQuoted[1]
		default:
			cuts[i].Skip, cuts[i].Line = survey.FirstRow, cuts[i].Line+survey.LinesBefore
			cuts[open].Extra += survey.FirstRow
			quoted, open = survey.EndsQuoted[1], i
		}
	}
	return cuts
}
