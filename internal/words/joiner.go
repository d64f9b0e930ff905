package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// joiner is punctuation that a language writes within its words.
type joiner struct {
	marks string
	joins func(before, mark, after rune) bool
}

// middleDot is Catalan's l·l.
var middleDot = joiner{"·", func(before, _, after rune) bool { return before|0x20 == 'l' && after|0x20 == 'l' }}

// gershayim is Hebrew's mark of an acronym, with the geresh, which may also end a
// word. Most keyboards write them as quotation marks.
var gershayim = joiner{`׳'״"`, func(before, mark, after rune) bool {
	return isHebrew(before) && (mark == '׳' || mark == '\'' || isHebrew(after) && unicode.IsLetter(after))
}}

func isHebrew(r rune) bool { return unicode.Is(unicode.Hebrew, r) }

// extend returns the end of a word that the standard rule ends at text[end].
func (j *joiner) extend(text []byte, end int) int {
	for {
		mark, size := utf8.DecodeRune(text[end:])
		if !strings.ContainsRune(j.marks, mark) {
			return end
		}
		before, _ := utf8.DecodeLastRune(text[:end])
		after, _ := utf8.DecodeRune(text[end+size:])
		if !j.joins(before, mark, after) {
			return end
		}
		end += size
		if classOf(after) != letter {
			return end
		}
		end = standardClasses.endOfWord(text, end, letter)
	}
}

// mayJoin reports whether a word may hold two adjacent characters because one is a joiner.
func (j *joiner) mayJoin(before, after rune) bool {
	return strings.ContainsRune(j.marks, before) && mayBeInWord(after) ||
		strings.ContainsRune(j.marks, after) && mayBeInWord(before)
}

func mayBeInWord(r rune) bool {
	return r == utf8.RuneError || classOf(r) == letter || classOf(r) == mark
}
