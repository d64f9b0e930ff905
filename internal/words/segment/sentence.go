package segment

import (
	"bytes"
	"errors"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"

	"github.com/rankfold/rankfold/internal/input"
)

// longestUndecided bounds the text that is held back.
const longestUndecided = 4 << 20

var errUndecided = errors.New("over 4 MB of text without a letter follow a full stop, " +
	"so its sentence has no known end; use another --context")

// sentenceCutter cuts one paragraph into sentences. Whether a full stop ends a
// sentence depends on the next letter, so it holds text back until that comes.
type sentenceCutter struct {
	next sink
	fail func(error)

	held   []byte
	spaced []byte // the end of a text, as the library is to read it
}

func (c *sentenceCutter) write(piece []byte) {
	text, earlier := piece, len(c.held)
	if earlier > 0 {
		c.held = append(c.held, piece...)
		text = c.held
	}
	open, plain := c.passSentences(text, false)
	settled := open
	if !bytes.ContainsFunc(text[open+plain:], mayEndSentence) {
		settled = len(text)
	} else if open < earlier && bytes.ContainsFunc(piece, decidesSentence) {
		settled = earlier
	} else if earlier-open > longestUndecided {
		c.fail(errUndecided)
	}
	c.next.write(text[open:settled])
	c.held = append(c.held[:0], text[settled:]...)
}

func (c *sentenceCutter) end() {
	open, _ := c.passSentences(c.held, true)
	c.next.write(c.held[open:])
	c.held = c.held[:0]
	c.next.end()
}

// passSentences passes on the sentences whose ends are known. It returns where the next
// one starts, and for how many bytes that surely goes on.
func (c *sentenceCutter) passSentences(text []byte, isWhole bool) (start, plain int) {
	c.spaced = c.spaced[:0]
	for {
		rest := text[start:]
		length, outcome := firstEnd(rest, isWhole)
		switch outcome {
		case unended:
			return start, length
		case needsLibrary:
			skipped := max(bytes.LastIndexFunc(rest[:length], unicode.IsLetter), 0)  // no rule looks further back
			more, _, _ := sentences.SplitFunc(c.forLibrary(rest[skipped:]), isWhole) // it never fails
			if more == 0 {
				return start, length
			}
			length = skipped + more
		}
		c.next.write(rest[:length])
		c.next.end()
		start += length
	}
}

// forLibrary returns an ever shorter end of one text, with spaces for its line ends.
func (c *sentenceCutter) forLibrary(rest []byte) []byte {
	if len(c.spaced) == 0 {
		c.spaced = append(c.spaced, rest...)
		for at := range lineEnds(rest) {
			c.spaced[at] = ' '
		}
		hidePadding(c.spaced)
	}
	return c.spaced[len(c.spaced)-len(rest):]
}

// hidePadding turns most of a long run of spaces into combining marks, which the
// rules skip. The library would look to the run's end again from each space.
func hidePadding(text []byte) {
	const padding, mark = "                ", "\u0301"
	for at := bytes.Index(text, []byte(padding)); at >= 0; at = bytes.Index(text, []byte(padding)) {
		for text = text[at+1:]; bytes.HasPrefix(text, []byte(padding[:len(mark)])); {
			text = text[copy(text, mark):]
		}
	}
}

func mayEndSentence(r rune) bool {
	return r == '.' || r == '!' || r == '?' || r >= utf8.RuneSelf && !isPlainLetter(r)
}

// decidesSentence reports whether the rules look no further ahead than r.
func decidesSentence(r rune) bool { return r == '.' || r == '!' || r == '?' || isPlainLetter(r) }

// isPlainLetter leaves out modifier letters, some of which the rules skip over.
func isPlainLetter(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Lm, r) }

// forSentences narrows a boundary to the cuts after which sentences can be found
// without the text before.
func forSentences(boundary input.Boundary) input.Boundary {
	first := boundary.First
	boundary.First = func(text []byte) int {
		for at := 0; ; {
			step := first(text[at:])
			if step < 0 {
				return -1
			}
			at += step
			before, _ := utf8.DecodeLastRune(text[:at])
			after, _ := utf8.DecodeRune(text[at:])
			if rulesStartAfresh(before, after) {
				return at
			}
		}
	}
	return boundary
}

// rulesStartAfresh reports whether no rule looks back past the gap between two
// characters. They look back through spaces, closing marks and terminators, and
// at a cased letter before a full stop.
func rulesStartAfresh(before, after rune) bool {
	return isPlainLetter(after) || unicode.IsDigit(after) || unicode.Is(unicode.Lo, before) ||
		isPlainLetter(before) && unicode.IsSpace(after)
}
