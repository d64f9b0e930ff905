package words

import "unicode/utf8"

// nextStandard finds the first word at or after text[from] by the standard
// rule, as it is written. Without one, start is len(text).
func nextStandard(text []byte, from int) (start, end int) {
	ascii := classPage(0)
	for start = from; start < len(text); {
		first, size := ascii[text[start]], 1
		if text[start] >= utf8.RuneSelf {
			first, size = firstClass(text[start:])
		}
		switch first {
		case letter, digit:
			return start, endOfWord(text, start+size, first, ascii)
		case alone:
			return start, endOfMarks(text, start+size)
		}
		start += size
	}
	return len(text), len(text)
}

// endOfWord returns the end of the word whose character before text[at] has
// the class last.
func endOfWord(text []byte, at int, last class, ascii *[pageSize]class) int {
	for at < len(text) {
		current, size := ascii[text[at]], 1
		if text[at] >= utf8.RuneSelf {
			current, size = firstClass(text[at:])
		}
		switch {
		case current == letter, current == digit, current == mark:
			last = current
		case current == separator, current == alone:
			return at
		case current != invisible && !joins(last, current, firstVisible(text[at+size:])):
			return at
		}
		at += size
	}
	return at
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

func firstVisible(text []byte) class {
	for len(text) > 0 {
		first, size := firstClass(text)
		if first != invisible {
			return first
		}
		text = text[size:]
	}
	return separator
}

func endOfMarks(text []byte, at int) int {
	for at < len(text) {
		current, size := firstClass(text[at:])
		if current != mark && current != invisible {
			break
		}
		at += size
	}
	return at
}

// canCutStandard reports whether no word can hold both of two adjacent
// characters, whatever stands around them.
func canCutStandard(before, after rune) bool {
	left, right := classOf(before), classOf(after)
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
