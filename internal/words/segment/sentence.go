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
	spaced []byte // held, with spaces for line ends
}

func (c *sentenceCutter) write(piece []byte) {
	earlier := len(c.held)
	c.held, c.spaced = append(c.held, piece...), append(c.spaced, piece...)
	for at := range lineEnds(piece) {
		c.spaced[earlier+at] = ' '
	}
	hidePadding(c.spaced[earlier:])
	open, plain := c.passSentences(false)
	settled := open
	if !bytes.ContainsFunc(c.held[open+plain:], mayEndSentence) {
		settled = len(c.held)
	} else if open < earlier && bytes.ContainsFunc(piece, decidesSentence) {
		settled = earlier
	} else if earlier-open > longestUndecided {
		c.fail(errUndecided)
	}
	c.next.write(c.held[open:settled])
	c.held, c.spaced = append(c.held[:0], c.held[settled:]...), append(c.spaced[:0], c.spaced[settled:]...)
}

func (c *sentenceCutter) end() {
	c.passSentences(true)
	c.held, c.spaced = c.held[:0], c.spaced[:0]
	c.next.end()
}

// passSentences passes on the sentences whose ends are known, and returns where
// the next one starts, and its plainLength.
func (c *sentenceCutter) passSentences(atEnd bool) (start, plain int) {
	for {
		text := c.spaced[start:]
		plain = plainLength(text)
		// The library is slow, and its rules look no further back than a letter.
		skipped := max(bytes.LastIndexFunc(text[:plain], unicode.IsLetter), 0)
		length, _, _ := sentences.SplitFunc(text[skipped:], atEnd) // it never fails
		if length == 0 {
			return start, plain
		}
		length += skipped
		c.next.write(c.held[start : start+length])
		c.next.end()
		start += length
	}
}

// plainLength returns how much of a text is ASCII in which no sentence can end.
func plainLength(text []byte) int {
	for at, b := range text {
		if stopsPlainText[b] && (b != '.' || !goesOn(text[at+1:])) {
			return at
		}
	}
	return len(text)
}

// goesOn reports whether what follows a full stop surely belongs to its sentence.
func goesOn(rest []byte) bool {
	if len(rest) > 0 && rest[0] >= '0' && rest[0] <= '9' {
		return true
	}
	rest = bytes.TrimLeft(rest, " ")
	return len(rest) > 0 && rest[0] >= 'a' && rest[0] <= 'z'
}

var stopsPlainText = func() (stops [256]bool) {
	for b := range stops {
		stops[b] = b >= utf8.RuneSelf || mayEndSentence(rune(b))
	}
	return stops
}()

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
