package table

import (
	"bytes"
	"slices"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// Survey is what a quick scan finds in one piece of a file, which must be whole
// lines. A piece does not show whether it starts inside a quoted cell, so the
// scan follows both cases; Cuts then puts the pieces together.
type Survey struct {
	Bytes, Lines int64
	// EndsQuoted says whether the piece ends inside a quoted cell, if it starts
	// outside one (0) or inside one (1).
	EndsQuoted [2]bool
	// FirstRow and LinesBefore place the first row that starts in the piece, or
	// at its end, if the piece starts inside a cell. FirstRow is 0 if none does.
	FirstRow, LinesBefore int64
}

// Surveyor makes a Survey. Reset prepares its zero value.
type Surveyor struct {
	Survey
	layout *Layout
	quotes []uint32
}

// Reset starts on a piece of a file with this layout.
func (s *Surveyor) Reset(layout *Layout) {
	s.Survey, s.layout = Survey{EndsQuoted: [2]bool{false, true}}, layout
}

// Add scans the next whole lines.
func (s *Surveyor) Add(lines []byte) {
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

func (s *Surveyor) endsQuoted(text []byte, quoted bool) bool {
	for i := 0; i < len(s.quotes); {
		i, quoted = s.pass(text, i, quoted)
	}
	return quoted
}

// firstRowEnd returns the offset after the first line end that is not quoted,
// or 0.
func (s *Surveyor) firstRowEnd(text []byte, quoted bool) int {
	for i, from := 0, 0; ; {
		to := len(text)
		if i < len(s.quotes) {
			to = int(s.quotes[i])
		}
		if !quoted && slices.ContainsFunc(text[from:to], isLineEnd) {
			return from + SkipLines(text[from:], 1)
		}
		if i == len(s.quotes) {
			return 0
		}
		i, quoted = s.pass(text, i, quoted)
		from = to
	}
}

// pass steps over quote i, or the pair that it starts, by the scanner's rules.
func (s *Surveyor) pass(text []byte, i int, quoted bool) (next int, nowQuoted bool) {
	at := int(s.quotes[i])
	if quoted {
		if at+1 < len(text) && text[at+1] == '"' {
			return i + 2, true
		}
		return i + 1, false
	}
	for at--; at >= 0 && text[at] != s.layout.Separator; at-- {
		if text[at] != ' ' {
			return i + 1, isLineEnd(text[at])
		}
	}
	return i + 1, true
}

// Cut says where the rows that belong to a piece lie.
type Cut struct {
	Empty bool  // no row belongs to it
	Skip  int64 // bytes at its start that end an earlier row
	Extra int64 // bytes past its end that end its last row
	Line  int64 // the line on which its first row starts
}

// Cuts takes the surveys of a file's pieces, the first of which starts with a
// row on the given line, and gives each row to the piece in which it starts.
func Cuts(surveys []Survey, line int64) []Cut {
	cuts := make([]Cut, len(surveys))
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
