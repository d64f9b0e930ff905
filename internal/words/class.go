package words

import (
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

// classPages caches the classes, filled on first use so that start-up is free.
var classPages [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]class]

func classPage(number rune) *[pageSize]class {
	if page := classPages[number].Load(); page != nil {
		return page
	}
	return fillClassPage(number)
}

func fillClassPage(number rune) *[pageSize]class {
	page := new([pageSize]class)
	for i := range page {
		page[i] = classify(number*pageSize + rune(i))
	}
	classPages[number].Store(page)
	return page
}

func classOf(r rune) class { return classPage(r / pageSize)[uint8(r)] }

// firstClass returns the class and size of the character that text starts
// with. A byte that is not UTF-8 is a separator.
func firstClass(text []byte) (class, int) {
	r, size := utf8.DecodeRune(text)
	return classOf(r), size
}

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
	return r == 0xAD || r == 0x200C || r == 0x200D || r == 0x2060 || r == 0xFEFF
}

// needsDictionary reports whether a word starts in a script that is written
// without spaces and cannot be cut by rule.
func needsDictionary(word []byte) bool {
	r, _ := utf8.DecodeRune(word)
	return r >= 0xE00 && r < 0x1800 && unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func isASCIISpace(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }
