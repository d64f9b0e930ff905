package json

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

const deepest = 1000

// Scanner walks the members of records without allocating. It is several times
// faster than a general parser, because it decodes only the strings that it is asked
// for. Besides JSON it allows what common writers put out: NaN, Infinity, and control
// characters other than line ends in strings. It reads one record a line, from valid UTF-8:
//
//	for scanner.Reset(text); scanner.NextRecord(); {
//		for scanner.NextMember() {
//			use(scanner.Name(), scanner.Value())
//		}
//	}
//	err := scanner.Err()
type Scanner struct {
	text    []byte
	at      int
	start   int
	isFirst bool
	name    []byte
	scratch []byte
	err     error
}

// Reset starts on a text of whole lines.
func (s *Scanner) Reset(text []byte) { *s = Scanner{text: text, scratch: s.scratch} }

// Err returns what is wrong with the current record, or nil.
func (s *Scanner) Err() error { return s.err }

// NextRecord moves to the next line that is not blank. It returns false at the
// end of the text or after an error.
func (s *Scanner) NextRecord() bool {
	if s.err != nil {
		return false
	}
	s.start = skipBlank(s.text, s.at)
	s.at = s.start
	if s.at == len(s.text) {
		return false
	}
	if s.text[s.at] != '{' {
		s.fail(s.at, "{")
		return false
	}
	s.at, s.isFirst = s.at+1, true
	return true
}

// SkipLine forgets the error and moves past the current record's line.
func (s *Scanner) SkipLine() {
	line, _ := chunk.CutLine(s.text[s.start:])
	s.at, s.err = s.start+len(line), nil
}

// NextMember moves to the next member, whose value the caller must then take with
// Value or AppendString. It returns false at the record's end or after an error.
func (s *Scanner) NextMember() bool {
	if s.err != nil {
		return false
	}
	at, next := s.token(s.at)
	switch {
	case next == '}':
		s.at, next = s.token(at + 1)
		if s.at < len(s.text) && !chunk.IsLineEnd(next) && next != endOfFile {
			s.fail(s.at, "the end of the line")
		}
		return false
	case s.isFirst:
		s.isFirst = false
	case next == ',':
		at, next = s.token(at + 1)
	default:
		s.fail(at, "a comma or }")
		return false
	}
	if next != '"' {
		s.fail(at, "a name in quotes")
		return false
	}
	end := indexSpecial(s.text, at+1)
	if end < len(s.text) && s.text[end] == '"' {
		s.name, end = s.text[at+1:end], end+1
	} else {
		s.at = at
		s.scratch = s.AppendString(s.scratch[:0])
		s.name, end = s.scratch, s.at
	}
	s.at = s.afterColon(end)
	return s.err == nil
}

// Name returns the current member's name.
func (s *Scanner) Name() []byte { return s.name }

// IsString reports whether the current member's value is a string.
func (s *Scanner) IsString() bool { return s.at < len(s.text) && s.text[s.at] == '"' }

// Value takes the current member's value as it is written.
func (s *Scanner) Value() []byte {
	start := s.at
	s.at = s.skipValue(start, 0)
	return s.text[start:s.at]
}

// token returns the first byte from at on that is no space, or 0 at the end.
func (s *Scanner) token(at int) (int, byte) {
	for ; at < len(s.text); at++ {
		if next := s.text[at]; next != ' ' && next != '\t' {
			return at, next
		}
	}
	return at, 0
}

func (s *Scanner) afterColon(at int) int {
	at, next := s.token(at)
	if next != ':' {
		return s.fail(at, "a colon")
	}
	at, _ = s.token(at + 1)
	return at
}

// fail records the first error, and returns an offset at which all parsing stops.
func (s *Scanner) fail(at int, wanted string) int {
	switch {
	case s.err != nil:
	case at >= len(s.text) || chunk.IsLineEnd(s.text[at]):
		s.err = ErrUnfinished
	default:
		found, _ := utf8.DecodeRune(s.text[at:])
		column := utf8.RuneCount(s.text[s.start:at]) + 1
		s.err = fmt.Errorf("the record is not a JSON object: its character %d is %q where %s belongs",
			column, found, wanted)
	}
	return len(s.text)
}

// ErrUnfinished is the error of a line that ends inside its record.
var ErrUnfinished = errors.New("the line ends inside a JSON record: " +
	"the file is cut short, or is not one record a line (jq -c makes it so)")

// endOfFile is the mark that some Windows tools leave at the end of a file.
const endOfFile = 0x1a

// skipBlank passes white space, and the byte order marks of files that were joined.
func skipBlank(text []byte, at int) int {
	for ; at < len(text); at++ {
		switch text[at] {
		case ' ', '\t', '\n', '\r', endOfFile:
		case 0xef:
			if len(text)-at < 3 || string(text[at:at+3]) != "\ufeff" {
				return at
			}
			at += 2
		default:
			return at
		}
	}
	return at
}
