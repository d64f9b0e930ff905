package words

import (
	"bytes"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// Boundary tells a reader where it may cut text without changing a word.
func (r *Rule) Boundary() chunk.Boundary {
	boundary := chunk.Between(r.canCut)
	if r.Tokens() != NoTokens {
		boundary.Shorten = r.shorten
	} else if r.kind == patternRule && !r.pattern.stopsAtSpaces {
		boundary.Unit = "line"
	}
	return boundary
}

// canCut reports whether text gives the same words when it is cut between two
// adjacent characters. utf8.RuneError stands for a character that is not known.
func (r *Rule) canCut(before, after rune) bool {
	switch r.kind {
	case standardRule:
		if r.dictionary {
			return stretchClasses.canCut(before, after)
		}
		return standardClasses.canCut(before, after) && (r.joiner == nil || !r.joiner.mayJoin(before, after))
	case unicodeRule:
		return canCutUnicode(before, after)
	case verbatimRule:
		return canCutVerbatim(before, after)
	case patternRule:
		if !r.pattern.stopsAtSpaces {
			return isLineEnd(before) || isLineEnd(after)
		}
	}
	return isASCIISpace(before) || isASCIISpace(after)
}

// canCutUnicode cuts before white space, and after it unless a mark may follow,
// which Unicode attaches to the space. No word holds an ideographic comma or
// full stop, so Chinese has cuts too.
func canCutUnicode(before, after rune) bool {
	return isLineEnd(before) || isLineEnd(after) || after == '、' || after == '。' ||
		isASCIISpace(before) != isASCIISpace(after) && after < utf8.RuneSelf
}

// keptTail is how much of a text's end shorten leaves as it is.
const keptTail = 8 << 10

// shorten takes the middle out of the words that are far too long to count, in
// place, so that a reader can pass any amount of text without a cut. The text
// must start at a cut. Its words and its last 8 KB stay the same.
func (r *Rule) shorten(text []byte) []byte {
	// Marks continue any word, and these are enough to keep it too long.
	filler := bytes.Repeat([]byte("\u0301"), Longest/2)
	kept, rest := text[:0], 0
	r.Spans(text, func(start, end int) bool {
		_, head := standardClasses.first(text[start:])
		joint := r.lastJoint(text[start:end], len(text)-keptTail-start)
		if joint <= head+len(filler) {
			return true
		}
		if isTooLong(text[start : start+joint]) {
			kept = append(append(kept, text[rest:start+head]...), filler...)
			rest = start + joint
		}
		return true
	})
	return append(kept, text[rest:]...)
}

// lastJoint returns the last offset in word, up to limit, of a character that
// continues a word whatever stands before it, or 0.
func (r *Rule) lastJoint(word []byte, limit int) int {
	for at := min(limit, len(word)-1); at > 0; at-- {
		if utf8.RuneStart(word[at]) && r.isJoint(word, at) {
			return at
		}
	}
	return 0
}

func (r *Rule) isJoint(word []byte, at int) bool {
	next, _ := utf8.DecodeRune(word[at:])
	c := classOf(next)
	if r.kind == verbatimRule {
		first, _ := utf8.DecodeRune(word)
		return (c == letter || c == digit || next == '_') && resumesVerbatim(first, next)
	}
	return r.kind == spaceRule || c == letter || c == digit || c == mark
}

func isTooLong(word []byte) bool {
	size := 0
	for len(word) > 0 && size <= Longest {
		c, width := standardClasses.first(word)
		if c != invisible {
			size += width
		}
		word = word[width:]
	}
	return size > Longest
}
