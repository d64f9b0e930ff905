package segment

import (
	"bytes"
	"iter"

	"github.com/rankfold/rankfold/internal/words"
)

// A sink takes text in pieces that do not cut a word, and the ends of contexts.
// A cutter is a sink that passes every byte on to another, with more ends.
type sink interface {
	write(piece []byte)
	end()
}

func newCutter(kind Kind, rule *words.Rule, next sink, fail func(error)) sink {
	switch kind {
	case Paragraph:
		return &paragraphCutter{next: next}
	case Sentence:
		return &paragraphCutter{next: &sentenceCutter{next: next, fail: fail}}
	case Phrase:
		if !LeavesPhrases(kind, rule) {
			next = phraseCutter{next, rule.Unstemmed().NewScanner()}
		}
		return newCutter(Sentence, rule, next, fail)
	case Line:
		return lineCutter{next}
	}
	return next
}

// lineEnds yields the place of each LF and CR.
func lineEnds(piece []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		find := func(end byte, from int) int {
			if at := bytes.IndexByte(piece[from:], end); at >= 0 {
				return from + at
			}
			return len(piece)
		}
		lf, cr := find('\n', 0), find('\r', 0)
		for lf != cr && yield(min(lf, cr)) {
			if lf < cr {
				lf = find('\n', lf+1)
			} else {
				cr = find('\r', cr+1)
			}
		}
	}
}

// lineCutter reads CRLF as two ends, since an empty context changes nothing.
type lineCutter struct{ sink }

func (c lineCutter) write(piece []byte) {
	start := 0
	for at := range lineEnds(piece) {
		c.sink.write(piece[start : at+1])
		c.end()
		start = at + 1
	}
	c.sink.write(piece[start:])
}

type paragraphCutter struct {
	next    sink
	blank   bool // only spaces and tabs have come since a line end
	afterCR bool // the last byte was CR
}

func (c *paragraphCutter) write(piece []byte) {
	written, line := 0, 0
	for at := range lineEnds(piece) {
		c.see(piece[line:at])
		line = at + 1
		if completesCRLF := c.afterCR && piece[at] == '\n'; c.blank && !completesCRLF {
			c.next.write(piece[written:line])
			c.next.end()
			written = line
		}
		c.blank, c.afterCR = true, piece[at] == '\r'
	}
	c.see(piece[line:])
	c.next.write(piece[written:])
}

// see notes text that holds no line end.
func (c *paragraphCutter) see(text []byte) {
	c.afterCR = c.afterCR && len(text) == 0
	for i := 0; c.blank && i < len(text); i++ {
		c.blank = text[i] == ' ' || text[i] == '\t'
	}
}

func (c *paragraphCutter) end() {
	c.blank, c.afterCR = false, false
	c.next.end()
}
