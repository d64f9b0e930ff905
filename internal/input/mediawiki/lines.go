package mediawiki

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// dropTables drops the marks of headings and lists too. A template may have opened
// or closed a table, so rows are dropped wherever they stand.
func (s *stripper) dropTables(dst, text []byte) []byte {
	s.open = s.open[:0]
	for len(text) > 0 {
		var line []byte
		line, text = chunk.CutLine(text)
		line = bytes.TrimRight(bytes.TrimLeft(line, " \t:;*#"), " \t")
		switch {
		case len(line) == 0:
		case bytes.HasPrefix(line, []byte("{|")):
			if len(s.open) < deepest {
				s.open = append(s.open, opening{at: len(dst)})
			}
		case bytes.HasPrefix(line, []byte("|}")) && len(s.open) > 0:
			dst = append(dst[:s.open[len(s.open)-1].at], line[2:]...)
			s.open = s.open[:len(s.open)-1]
		case line[0] == '|' || line[0] == '!':
			dst = appendLinkEnds(dst, line)
		case line[0] == '=' && line[len(line)-1] == '=':
			dst = append(append(append(dst, '\n'), bytes.TrimSpace(bytes.Trim(line, "="))...), '\n')
		case bytes.HasPrefix(line, []byte("----")):
			dst = append(dst, line[runOf(line):]...)
		default:
			dst = append(dst, line...)
		}
		dst = append(dst, '\n')
	}
	return dst
}

// appendLinkEnds keeps what closes a file's link, whose options may each start a line with a bar.
func appendLinkEnds(dst, line []byte) []byte {
	if bytes.Count(line, []byte("]]")) > bytes.Count(line, []byte("[[")) {
		return append(dst, line...)
	}
	return dst
}
