package words

import (
	"encoding/binary"
	"unicode/utf8"
)

// next finds the first word at or after text[from] by the standard
// rule, as it is written. Without one, start is len(text).
func (t *classTable) next(text []byte, from int) (start, end int) {
	ascii := t.page(0)
	for start = from; start < len(text); {
		first, size := ascii[text[start]], 1
		if text[start] >= utf8.RuneSelf {
			first, size = t.first(text[start:])
		}
		switch first {
		case letter, digit:
			return start, t.endOfWord(text, start+size, first)
		case alone:
			return start, t.endOfMarks(text, start+size)
		}
		start += size
	}
	return len(text), len(text)
}

// endOfWord returns the end of the word whose character before text[at] has
// the class last.
func (t *classTable) endOfWord(text []byte, at int, last class) int {
	ascii := t.page(0)
	for at < len(text) {
		current, size := ascii[text[at]], 1
		if text[at] >= utf8.RuneSelf {
			current, size = t.firstOfRun(text[at:])
		}
		switch {
		case current == letter, current == digit, current == mark:
			last = current
		case current == separator, current == alone:
			return at
		case current != invisible && !joins(last, current, t.firstVisible(text[at+size:])):
			return at
		}
		at += size
	}
	return at
}

// firstOfRun is first, but takes a run of three-byte letters, digits and marks as
// one character of its last class. Most Asian scripts have such runs, and long ones.
func (t *classTable) firstOfRun(text []byte) (last class, size int) {
	for ; size+4 <= len(text); size += 3 {
		x := binary.LittleEndian.Uint32(text[size:])
		r := threeByteRune(x)
		page := t[r/pageSize].Load()
		if x&0xC0C0F0 != 0x8080E0 || r < 0x800 || page == nil || page[r%pageSize]-letter > mark-letter {
			break
		}
		last = page[r%pageSize]
	}
	if size == 0 {
		return t.first(text)
	}
	return last, size
}

// joins reports whether punctuation stays inside a word, given its neighbours.
func joins(before, punctuation, after class) bool {
	switch {
	case punctuation == apostrophe:
		return after == letter || after == digit
	case before == digit:
		return after == digit
	}
	return punctuation == fullStop && after == letter
}

func (t *classTable) firstVisible(text []byte) class {
	for len(text) > 0 {
		first, size := t.first(text)
		if first != invisible {
			return first
		}
		text = text[size:]
	}
	return separator
}

func (t *classTable) endOfMarks(text []byte, at int) int {
	for at < len(text) {
		current, size := t.first(text[at:])
		if current != mark && current != invisible {
			break
		}
		at += size
	}
	return at
}

// canCut reports whether no word can hold both of two adjacent
// characters, whatever stands around them.
func (t *classTable) canCut(before, after rune) bool {
	left, right := t.of(before), t.of(after)
	switch {
	case left == separator && before != utf8.RuneError, right == separator && after != utf8.RuneError, right == alone:
		return true
	case before == utf8.RuneError, after == utf8.RuneError, left == invisible, right == invisible:
		return false
	case left == alone:
		return right != mark
	case left == comma:
		return right != digit
	case right == comma:
		return left != digit
	case left == apostrophe, left == fullStop:
		return right != letter && right != digit
	}
	return false
}
