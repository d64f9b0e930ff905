package segment

import (
	"bytes"
	"unicode"

	"github.com/rankfold/rankfold/internal/words"
)

// phraseCutter cuts a sentence wherever anything but white space stands between two
// words: punctuation, a symbol, a stop word or a word that is too long to count.
type phraseCutter struct {
	sink
	scanner *words.Scanner
}

func (c phraseCutter) write(chunk []byte) {
	written, gap := 0, 0
	cutAfter := func(end int) {
		if bytes.ContainsFunc(chunk[gap:end], isVisible) {
			c.sink.write(chunk[written:end])
			c.end()
			written = end
		}
	}
	for range c.scanner.Words(chunk) {
		start, end := c.scanner.Span()
		cutAfter(start)
		gap = end
	}
	cutAfter(len(chunk))
	c.sink.write(chunk[written:])
}

func isVisible(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) }
