package words

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// class is what the standard rule needs to know about a character.
type class uint8

const (
	separator class = iota
	letter
	digit
	mark
	alone // a letter of the Han or Hiragana script
	invisible
	apostrophe
	fullStop
	comma
)

const pageSize = 256

const zwnj = '\u200c'

// classTable caches the classes, filled on first use so that start-up is free.
type classTable [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]class]

var standardClasses classTable

func (t *classTable) page(number rune) *[pageSize]class {
	if page := t[number].Load(); page != nil {
		return page
	}
	return t.fill(number)
}

func (t *classTable) fill(number rune) *[pageSize]class {
	page, classify := new([pageSize]class), classify
	if t == &stretchClasses {
		classify = classifyInStretch
	}
	for i := range page {
		page[i] = classify(number*pageSize + rune(i))
	}
	t[number].Store(page)
	return page
}

func (t *classTable) of(r rune) class { return t.page(r / pageSize)[uint8(r)] }

// first returns the class and size of the character that text starts with. A
// byte that is not UTF-8 is a separator.
func (t *classTable) first(text []byte) (class, int) {
	if len(text) >= 4 { // characters of three bytes are the dearest to decode
		x := binary.LittleEndian.Uint32(text)
		if r := threeByteRune(x); x&0xC0C0F0 == 0x8080E0 && r >= 0x800 && r&0xF800 != 0xD800 {
			if page := t[r/pageSize].Load(); page != nil {
				return page[r%pageSize], 3
			}
		}
	}
	r, size := utf8.DecodeRune(text)
	return t.of(r), size
}

func threeByteRune(x uint32) uint32 { return x&0xF<<12 | x>>2&0xFC0 | x>>16&0x3F }

func classOf(r rune) class { return standardClasses.of(r) }

func classify(r rune) class {
	switch {
	case isInvisible(r):
		return invisible
	case r == '\'', r == '’':
		return apostrophe
	case r == '.':
		return fullStop
	case r == ',':
		return comma
	case unicode.IsLetter(r):
		if unicode.In(r, unicode.Han, unicode.Hiragana) {
			return alone
		}
		return letter
	case unicode.IsDigit(r):
		return digit
	case unicode.IsMark(r):
		return mark
	}
	return separator
}

// isInvisible reports whether r is a soft hyphen or an invisible joiner.
func isInvisible(r rune) bool {
	return r == 0xAD || r == zwnj || r == 0x200D || r == 0x2060 || r == 0xFEFF
}

// HasVisible reports whether the text between two words is more than white space.
func HasVisible(gap []byte) bool {
	return bytes.ContainsFunc(gap, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) })
}

func isASCIISpace(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }
