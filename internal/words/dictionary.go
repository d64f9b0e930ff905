package words

import (
	"bytes"
	"unicode"

	"github.com/rankfold/rankfold/internal/words/icu"
)

// stretchClasses make the standard rule find stretches: runs of any letters, Han and
// Hiragana too. ICU sees each by itself, so no cut between two can change a word.
var stretchClasses classTable

func classifyInStretch(r rune) class {
	c := classify(r)
	if c == alone || c == separator && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) { // 〇 is no letter
		return letter
	}
	return c
}

// dictionarySpans is Spans for a language without spaces.
func dictionarySpans(text []byte, yield func(start, end int) bool) {
	breaker := icu.Get()
	defer breaker.Release()
	var start, end int
	yieldIfWord := func(from, to int) bool {
		segment := text[start+from : start+to]
		isWord := startsWithCommonLetter(segment) || bytes.ContainsFunc(segment, startsWord)
		return !isWord || yield(start+from, start+to)
	}
	for wantsMore := true; wantsMore; {
		switch start, end = stretchClasses.next(text, end); {
		case start == end:
			return
		case startsWithCommonLetter(text[start:end]), bytes.ContainsFunc(text[start:end], isUnspaced):
			wantsMore = breaker.Segments(text[start:end], yieldIfWord)
		default:
			wantsMore = yield(start, end)
		}
	}
}

// startsWithCommonLetter knows most Han, kana and Thai letters by their bytes, and so
// spares most words their decoding.
func startsWithCommonLetter(text []byte) bool {
	if len(text) < 3 {
		return false
	}
	first := uint32(text[0])<<16 | uint32(text[1])<<8 | uint32(text[2])
	return first >= 0xE4B880 && first <= 0xE9BFBF || first >= 0xE38181 && first <= 0xE38296 || first >= 0xE0B881 && first <= 0xE0B8B0
}

func startsWord(r rune) bool {
	c := stretchClasses.of(r)
	return c == letter || c == digit
}

func isUnspaced(r rune) bool { return scriptOf(r) != spaced }
