package phrase

import (
	"unicode"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/words"
)

// longestGap is the most bytes between two words that are quoted. More become gapMark.
const (
	longestGap = 1000
	gapMark    = " … "
)

// line is some consecutive words of a document as they are written, without line ends.
type line struct {
	scanner  *words.Scanner
	text     []byte
	spans    []span // of the words in text
	first    int64  // the document's words before those
	isGapCut bool   // the text ends in a gapMark
}

func (l *line) restart(first int64) {
	l.text, l.spans, l.first, l.isGapCut = l.text[:0], l.spans[:0], first, false
}

func (l *line) keepLast(words int) {
	dropped := len(l.spans) - words
	if dropped <= 0 {
		return
	}
	offset := l.spans[dropped].start
	l.text = append(l.text[:0], l.text[offset:]...)
	for i, s := range l.spans[dropped:] {
		l.spans[i] = span{s.start - offset, s.end - offset}
	}
	l.spans = l.spans[:words]
	l.first += int64(dropped)
}

func (l *line) append(text []byte) {
	done := 0
	for range l.scanner.Words(text) {
		start, end := l.scanner.Span()
		l.appendGap(text[done:start])
		l.spans = append(l.spans, span{len(l.text), len(l.text) + end - start})
		l.text, done, l.isGapCut = append(l.text, text[start:end]...), end, false
	}
	l.appendGap(text[done:])
}

// appendGap adds text that has no words, with one space for each run of white space.
func (l *line) appendGap(text []byte) {
	start := 0
	if len(l.spans) > 0 {
		start = l.spans[len(l.spans)-1].end
	}
	for len(text) > 0 && !l.isGapCut {
		r, size := utf8.DecodeRune(text)
		if !unicode.IsSpace(r) {
			l.text = append(l.text, text[:size]...)
		} else if len(l.text) == start || l.text[len(l.text)-1] != ' ' {
			l.text = append(l.text, ' ')
		}
		text = text[size:]
		if len(l.text)-start > longestGap {
			l.text, l.isGapCut = append(l.text[:start], gapMark...), true
		}
	}
}

// around returns the words from start up to end, between at most width words on each side.
func (l *line) around(start, end, width int64) (leftMatchRight [3][]byte) {
	first, last := start-l.first, end-1-l.first
	from, to := 0, len(l.text)
	if first >= width {
		from = l.spans[first-width].start
	}
	if last+width < int64(len(l.spans)) {
		to = l.spans[last+width].end
	}
	matchStart, matchEnd := l.spans[first].start, l.spans[last].end
	return [3][]byte{l.text[from:matchStart], l.text[matchStart:matchEnd], l.text[matchEnd:to]}
}
