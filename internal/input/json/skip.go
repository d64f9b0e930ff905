package json

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// Elements yields the values in an array that Value returned.
func Elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := Scanner{text: array}
		for s.at, _ = s.token(1); s.at < len(array)-1 && yield(s.Value()); {
			s.at, _ = s.token(s.at)
			s.at, _ = s.token(s.at + 1)
		}
	}
}

// skipValue returns the end of the value that starts at an offset.
func (s *Scanner) skipValue(at, depth int) int {
	if at >= len(s.text) {
		return s.fail(at, "")
	}
	switch first := s.text[at]; {
	case first == '"':
		return s.skipString(at + 1)
	case first != '{' && first != '[':
		return s.skipScalar(at)
	case depth == deepest:
		return s.fail(at, "something less deeply nested")
	default:
		return s.skipContainer(at, depth+1)
	}
}

func (s *Scanner) skipContainer(at, depth int) int {
	closer := s.text[at] + '}' - '{' // ] follows [ at the same distance
	at, next := s.token(at + 1)
	if next == closer {
		return at + 1
	}
	for {
		if closer == '}' {
			if next != '"' {
				return s.fail(at, "a name in quotes")
			}
			at = s.afterColon(s.skipString(at + 1))
		}
		at, next = s.token(s.skipValue(at, depth))
		switch next {
		case closer:
			return at + 1
		case ',':
			at, next = s.token(at + 1)
		default:
			return s.fail(at, "a comma or "+string(closer))
		}
	}
}

// skipString returns the end of the string whose content starts at an offset.
func (s *Scanner) skipString(at int) int {
	for {
		at = indexSpecial(s.text, at)
		if at == len(s.text) {
			return s.fail(at, "")
		}
		switch s.text[at] {
		case '"':
			return at + 1
		case '\n', '\r':
			return s.fail(at, "")
		case '\\':
			if at+1 < len(s.text) && !chunk.IsLineEnd(s.text[at+1]) {
				at++
			}
		}
		at++
	}
}

func (s *Scanner) skipScalar(start int) int {
	text := s.text
	at := start
	if text[at] == '-' {
		at++
	}
	if at < len(text) && text[at]-'0' <= 9 {
		for at < len(text) && (text[at]-'0' <= 9 || text[at] == '.' || text[at]|0x20 == 'e' ||
			text[at] == '-' || text[at] == '+') {
			at++
		}
		return at
	}
	for _, literal := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if end := start + len(literal); end <= len(text) && string(text[start:end]) == literal {
			return end
		}
	}
	return s.fail(start, "a value")
}

// indexSpecial returns the offset of the first quote, backslash or byte up to CR
// from at on, or the length of text.
func indexSpecial(text []byte, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		found := ((word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones) | (word - ('\r'+1)*ones)) &^ word & tops
		if found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] > '\r' {
		at++
	}
	return at
}
