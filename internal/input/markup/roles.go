package markup

// role is what an element of TEI does to the text.
type role uint8

const (
	wordBreak role = iota // any element that is not named below
	block                 // ends a paragraph
	verseLine
	lineBreak  // is empty
	otherBreak // is empty
	inWord     // may hold a few letters of a word
	phrase     // may have an ending after it, but two of them are two words
	struckOut  // is no part of the text
	choice     // of its children one counts
	substitution
	original // counts unless it is a choice's child
)

func roleOf(name []byte) role {
	switch string(name) {
	case "text", "p", "div", "ab", "head", "lg", "sp", "speaker", "u", "item", "row", "opener", "closer":
		return block
	case "l":
		return verseLine
	case "lb":
		return lineBreak
	case "pb", "cb", "gb", "milestone":
		return otherBreak
	case "hi", "supplied", "unclear", "damage", "add", "restore", "corr", "reg", "expan", "ex", "g", "c", "m",
		"anchor", "handShift", "lem", "rdg", "rdgGrp":
		return inWord
	case "emph", "seg", "name", "persName", "placeName", "orgName", "rs", "foreign", "term", "title", "num":
		return phrase
	case "del", "surplus", "fw", "am", "teiHeader", "binaryObject":
		return struckOut
	case "choice", "app":
		return choice
	case "subst":
		return substitution
	case "sic", "orig", "abbr":
		return original
	}
	return wordBreak
}

func (r role) separator() string {
	switch r {
	case block:
		return "\n\n"
	case verseLine, lineBreak:
		return "\n"
	case wordBreak, otherBreak:
		return " "
	default:
		return ""
	}
}

func (r role) isBreak() bool { return r == lineBreak || r == otherBreak }

func (r role) holdsOnlyElements() bool { return r == choice || r == substitution }

// admits reports whether the element's next child counts.
func (e *element) admits(child role) bool {
	if child == struckOut || e.role == choice && (child == original || e.hasChosen) {
		return false
	}
	e.hasChosen = true
	return true
}
