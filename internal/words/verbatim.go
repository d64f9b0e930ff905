package words

import (
	"bytes"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	uax29 "github.com/clipperhouse/uax29/v2/words"
)

// verbatimSpans yields the segments between Unicode's word boundaries that are
// not white space. Unicode attaches a mark to a space before it; the word is then
// the mark alone, so that no word holds what separates the words of an n-gram.
func verbatimSpans(text []byte, yield func(start, end int) bool) {
	spaceSpans(text, func(start, end int) bool {
		// No ASCII character joins punctuation that starts a segment.
		for ; start+1 < end && text[start]|text[start+1] < utf8.RuneSelf && !inIdentifier(text[start]); start++ {
			if !yield(start, start+1) {
				return false
			}
		}
		if isIdentifier(text[start:end]) {
			return yield(start, end)
		}
		for segments := uax29.FromBytes(text[start:end]); segments.Next(); {
			if !isWhiteSpace(segments.Value()) && !yield(start+segments.Start(), start+segments.End()) {
				return false
			}
		}
		return true
	})
}

// isIdentifier reports whether text is all ASCII letters, digits and underscores, and so one word.
func isIdentifier(text []byte) bool {
	for _, b := range text {
		if !inIdentifier(b) {
			return false
		}
	}
	return true
}

func inIdentifier(b byte) bool { return (b|0x20)-'a' < 26 || b-'0' < 10 || b == '_' }

func isWhiteSpace(segment []byte) bool {
	return !bytes.ContainsFunc(segment, func(r rune) bool { return !unicode.IsSpace(r) })
}

// All that can make Unicode join two characters, from before and from after them.
var (
	joiningBefore = []string{"", "a", "1", "א", "a.", "1.", `א"`, "ア", "🇦"}
	joiningAfter  = []string{"a", "1", "א"}
)

// knownCuts remembers the pairs of ASCII characters for which alwaysBreaks is true.
var knownCuts [utf8.RuneSelf][utf8.RuneSelf]atomic.Bool

func canCutVerbatim(before, after rune) bool {
	if isASCIISpace(before) || isASCIISpace(after) {
		return true
	}
	if before == utf8.RuneError || after == utf8.RuneError {
		return false
	}
	if before|after >= utf8.RuneSelf {
		return alwaysBreaks(before, after)
	}
	if inIdentifier(byte(before)) && inIdentifier(byte(after)) {
		return false
	}
	known := &knownCuts[before][after]
	if !known.Load() && alwaysBreaks(before, after) {
		known.Store(true)
	}
	return known.Load()
}

// alwaysBreaks asks the segmenter, whose tables are not exported, about two
// characters in every context that matters.
func alwaysBreaks(before, after rune) bool {
	for _, head := range joiningBefore {
		for _, tail := range joiningAfter {
			if !breaksBetween(head+string(before), string(after)+tail) {
				return false
			}
		}
	}
	return true
}

func breaksBetween(left, right string) bool {
	segments := uax29.FromString(left + right)
	for segments.End() < len(left) {
		segments.Next()
	}
	return segments.End() == len(left)
}

// resumesVerbatim reports whether a word that starts with first goes on with the
// letter or digit next, after which nothing earlier matters.
func resumesVerbatim(first, next rune) bool {
	attachesToAnything := !breaksBetween("!", string(next))
	return !attachesToAnything && !breaksBetween(string(first)+"\u0301", string(next))
}
