package json

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// simpleEscapes maps the byte after a backslash to what it stands for, or to 0.
var simpleEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// hexDigits maps a digit to its value plus hexMark, and anything else to 0.
var hexDigits = [256]byte{
	'0': 0x10, 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18, 0x19,
	'A': 0x1a, 0x1b, 0x1c, 0x1d, 0x1e, 0x1f,
	'a': 0x1a, 0x1b, 0x1c, 0x1d, 0x1e, 0x1f,
}

const hexMark = 0x10

// AppendString takes the current member's value, which must be a string, and
// appends its text to dst. A surrogate without its partner becomes U+FFFD. It
// may overwrite dst's spare capacity.
func (s *Scanner) AppendString(dst []byte) []byte {
	const leastRoom = 256
	at := s.at + 1
	for {
		dst = slices.Grow(dst, leastRoom)
		written, read := unescapeFast(dst[len(dst):cap(dst)], s.text[at:])
		dst, at = dst[:len(dst)+written], at+read
		if at < len(s.text) && s.text[at] == '"' {
			s.at = at + 1
			return dst
		} else if cap(dst)-len(dst) < leastRoom && read > 0 {
			continue
		}

		special := indexSpecial(s.text, at)
		dst, at = append(dst, s.text[at:special]...), special
		switch {
		case at == len(s.text) || chunk.IsLineEnd(s.text[at]):
			s.at = s.fail(at, "")
			return dst
		case s.text[at] == '"':
			s.at = at + 1
			return dst
		case s.text[at] != '\\':
			dst, at = append(dst, s.text[at]), at+1
		default:
			r, size := escaped(s.text[at:])
			if size == 0 {
				s.at = s.fail(at+1, "a JSON escape")
				return dst
			}
			dst, at = utf8.AppendRune(dst, r), at+size
		}
	}
}

// AppendString appends the text of a string that Value returned.
func AppendString(dst, value []byte) ([]byte, error) {
	scanner := Scanner{text: value}
	return scanner.AppendString(dst), scanner.err
}

// escaped decodes the escape that text starts with; its size is 0 if it is wrong.
func escaped(text []byte) (r rune, size int) {
	if len(text) >= 2 && simpleEscapes[text[1]] != 0 {
		return rune(simpleEscapes[text[1]]), 2
	}
	r, ok := unicodeEscape(text)
	if !ok {
		return 0, 0
	}
	if low, ok := unicodeEscape(text[6:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		return utf16.DecodeRune(r, low), 12
	}
	return r, 6
}

func unicodeEscape(text []byte) (r rune, ok bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	for _, digit := range text[2:6] {
		if hexDigits[digit] == 0 {
			return 0, false
		}
		r = r<<4 | rune(hexDigits[digit]-hexMark)
	}
	return r, true
}
