package json

import (
	"errors"
	"io"
	"strings"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// oneALine rewrites JSON in any layout as JSON Lines. The records are the
// elements of an array, or objects that follow one another.
func oneALine(json io.Reader) io.Reader { return &reliner{from: json} }

// reliner changes only white space and the outer array's punctuation, in place.
// It leaves finding faults to the Scanner.
type reliner struct {
	from     io.Reader
	inArray  bool
	depth    int // within a record
	inString bool
	isEscape bool // the last byte was a backslash that starts one
}

func (r *reliner) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.rewrite(p[:n])
	if errors.Is(err, io.EOF) && r.inArray && r.depth == 0 {
		// An array that is cut short between two records ends in an unfinished one.
		*r, err = reliner{from: strings.NewReader("\n{")}, nil
	}
	return n, err
}

func (r *reliner) rewrite(text []byte) {
	for at := 0; at < len(text); at++ {
		switch {
		case r.isEscape:
			r.isEscape = false
		case r.inString:
			at = indexSpecial(text, at)
			if at < len(text) {
				r.inString, r.isEscape = text[at] != '"', text[at] == '\\'
			}
		default:
			text[at] = r.outsideStrings(text[at])
		}
	}
}

// outsideStrings returns what a byte becomes.
func (r *reliner) outsideStrings(b byte) byte {
	switch isOuter := r.depth == 0; {
	case b == '"':
		r.inString = true
	case isOuter && b == '[' && !r.inArray:
		r.inArray = true
		return ' '
	case isOuter && r.inArray && (b == ',' || b == ']'):
		r.inArray = b == ','
		return '\n'
	case b == '{' || b == '[':
		r.depth++
	case isOuter:
	case b == '}' || b == ']':
		r.depth--
	case chunk.IsLineEnd(b):
		return ' '
	}
	return b
}
