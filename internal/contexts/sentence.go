package contexts

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// sentenceCutter cuts one paragraph into sentences. Whether a full stop ends a
// sentence depends on the next letter, so it holds back the text that is not
// yet settled.
type sentenceCutter struct {
	next sink
	held []byte
}

func (c *sentenceCutter) write(piece []byte) {
	start := len(c.held)
	c.held = append(c.held, piece...)
	for at := range lineEnds(piece) {
		c.held[start+at] = ' '
	}
	open := c.passSentences(false)
	settled := settledLength(open)
	c.next.write(open[:settled])
	c.held = c.held[:copy(c.held, open[settled:])]
}

func (c *sentenceCutter) end() {
	c.passSentences(true)
	c.held = c.held[:0]
	c.next.end()
}

// passSentences passes on the sentences whose ends are known and returns the rest.
func (c *sentenceCutter) passSentences(atEnd bool) []byte {
	rest := c.held
	for {
		length, _, _ := sentences.SplitFunc(rest, atEnd) // it never fails
		if length == 0 {
			return rest
		}
		c.next.write(rest[:length])
		c.next.end()
		rest = rest[length:]
	}
}

// settledLength returns how much of an unfinished sentence can be forgotten: up
// to a space that no undecided terminator precedes. A letter decides all before it.
func settledLength(open []byte) int {
	limit := bytes.LastIndexFunc(open, decidesSentence)
	if limit < 0 {
		limit = 0
	} else {
		_, width := utf8.DecodeRune(open[limit:])
		limit += width
	}
	for limit < len(open) && !mayEndSentence(open[limit]) {
		limit++
	}
	return bytes.LastIndexByte(open[:limit], ' ') + 1
}

// decidesSentence leaves out modifier letters, some of which the rules skip over.
func decidesSentence(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Lm, r) }

func mayEndSentence(b byte) bool { return b == '.' || b == '!' || b == '?' || b >= utf8.RuneSelf }
