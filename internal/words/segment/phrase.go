package segment

import "github.com/rankfold/rankfold/internal/words"

// LeavesPhrases reports whether a Scanner gives whole sentences in place of phrases, since a
// dictionary might find other words in their pieces. Whoever cuts the words then ends the phrases.
func LeavesPhrases(kind Kind, rule *words.Rule) bool { return kind == Phrase && rule.UsesDictionary() }

// phraseCutter cuts a sentence wherever anything but white space stands between two
// words: punctuation, a symbol, a stop word or a word that is too long to count.
type phraseCutter struct {
	sink
	scanner *words.Scanner
}

func (c phraseCutter) write(chunk []byte) {
	written, gap := 0, 0
	cutAfter := func(end int) {
		if words.HasVisible(chunk[gap:end]) {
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
