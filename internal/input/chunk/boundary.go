package chunk

import (
	"bytes"
	"sync"
	"unicode/utf8"
)

// reach is how far to either side of a cut a Boundary may look.
const reach = 4 << 10

// Boundary says where text may be cut. The zero value keeps a document whole.
type Boundary struct {
	// First returns the first offset above 0 at which text may be cut, whatever
	// comes before and after text, or -1. It looks at most 4 KiB to either side
	// of a cut, so that the readers of two neighbouring pieces agree.
	First func(text []byte) int

	// Shorten, if set, is given a long text that starts at a cut and holds no
	// other. It may rewrite it in place to a shorter one that means the same and
	// keeps its last 8 KiB. Otherwise such a text is refused at LongestRecord.
	Shorten func(text []byte) []byte

	// Unit is what messages call the text between two cuts.
	Unit string
}

// The usual boundaries. LF, CRLF and CR all end lines.
var (
	Whole = Boundary{Unit: "document"}
	Lines = Boundary{First: afterLineEnd, Unit: "line"}
)

// Between cuts between any two characters that canCut allows.
func Between(canCut func(before, after rune) bool) Boundary {
	// A search that goes on for long repays a table of the ASCII pairs.
	const long = 1 << 10
	asciiCuts := sync.OnceValue(func() (cuts *[utf8.RuneSelf][utf8.RuneSelf]bool) {
		cuts = new([utf8.RuneSelf][utf8.RuneSelf]bool)
		for before := range cuts {
			for after := range cuts[before] {
				cuts[before][after] = canCut(rune(before), rune(after))
			}
		}
		return cuts
	})
	first := func(text []byte) int {
		before, at := utf8.DecodeRune(text)
		for at < len(text) {
			after, size := utf8.DecodeRune(text[at:])
			if canCut(before, after) {
				return at
			}
			before, at = after, at+size
			if at > long && before < utf8.RuneSelf {
				for cuts := asciiCuts(); at < len(text) && text[at] < utf8.RuneSelf && !cuts[before][text[at]]; at++ {
					before = rune(text[at])
				}
			}
		}
		return -1
	}
	return Boundary{First: first, Unit: "stretch of text without a break"}
}

// CutLine returns the first line of text without its end, and what follows it.
func CutLine(text []byte) (line, rest []byte) {
	at := indexLineEnd(text)
	switch {
	case at < 0:
		return text, nil
	case text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n':
		return text[:at], text[at+2:]
	}
	return text[:at], text[at+1:]
}

// ScanLines is a bufio.SplitFunc for lines that end in LF, CRLF or CR.
func ScanLines(data []byte, atEOF bool) (advance int, line []byte, _ error) {
	if len(data) == 0 || !atEOF && afterLineEnd(data) < 0 {
		return 0, nil, nil
	}
	line, rest := CutLine(data)
	return len(data) - len(rest), line, nil
}

// indexLineEnd searches in steps, so that a text with only one kind of line end
// is not searched to its end for the other.
func indexLineEnd(text []byte) int {
	const step = 2 << 10
	for at := 0; at < len(text); at += step {
		block := text[at:min(at+step, len(text))]
		feed := bytes.IndexByte(block, '\n')
		if feed >= 0 {
			block = block[:feed]
		}
		if carriageReturn := bytes.IndexByte(block, '\r'); carriageReturn >= 0 {
			return at + carriageReturn
		}
		if feed >= 0 {
			return at + feed
		}
	}
	return -1
}

func afterLineEnd(text []byte) int {
	line, rest := CutLine(text)
	if len(line) == len(text) || len(rest) == 0 && text[len(text)-1] == '\r' {
		return -1 // an LF may follow the CR
	}
	return len(text) - len(rest)
}

// CountLineEnds counts LF, CRLF and CR.
func CountLineEnds(text []byte) int64 {
	count := bytes.Count(text, []byte{'\n'})
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return int64(count)
		}
		text = text[at+1:]
		if len(text) == 0 || text[0] != '\n' {
			count++
		}
	}
}

// IsLineEnd reports whether c is LF or CR.
func IsLineEnd(c byte) bool { return c == '\n' || c == '\r' }
