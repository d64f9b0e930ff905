package find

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

// window keeps the latest words of a document as they are written, on one line. Finding
// where each starts is slow beside numbering them, so it is done only near a match.
type window struct {
	scanner *words.Scanner
	reach   int // how many words before a stretch a quotation may need

	stretch []byte // the text that is neither passed nor read
	held    []byte // the stretch before it, if that is passed and not yet in line
	passed  int64  // words before the stretch

	line     []byte
	spans    []span // of the words in line
	first    int64  // words before those
	isGapCut bool   // the line ends in a gapMark
}

type span struct{ start, end int }

func (w *window) restart() {
	w.passed, w.held = 0, w.held[:0]
	w.clear()
}

func (w *window) clear() {
	w.line, w.spans, w.first, w.isGapCut = w.line[:0], w.spans[:0], w.passed, false
}

// see takes a piece of the stretch.
func (w *window) see(piece []byte) { w.stretch = append(w.stretch, piece...) }

// pass moves on from a stretch of so many words, in which nothing is quoted yet.
func (w *window) pass(words int, isLast bool) {
	if words <= w.reach && !isLast {
		w.read(words)
		return
	}
	w.clear()
	w.held, w.stretch = w.stretch, w.held[:0]
	w.passed += int64(words)
}

// read moves on from a stretch, so that it can be quoted.
func (w *window) read(words int) {
	w.append(w.held)
	w.trim()
	w.append(w.stretch)
	w.held, w.stretch = w.held[:0], w.stretch[:0]
	w.passed += int64(words)
}

// trim drops the words that are out of reach.
func (w *window) trim() {
	dropped := len(w.spans) - w.reach
	if dropped <= 0 {
		return
	}
	offset := w.spans[dropped].start
	w.line = append(w.line[:0], w.line[offset:]...)
	for i, s := range w.spans[dropped:] {
		w.spans[i] = span{s.start - offset, s.end - offset}
	}
	w.spans = w.spans[:w.reach]
	w.first += int64(dropped)
}

func (w *window) append(text []byte) {
	done := 0
	for range w.scanner.Words(text) {
		start, end := w.scanner.Span()
		w.appendGap(text[done:start])
		w.spans = append(w.spans, span{len(w.line), len(w.line) + end - start})
		w.line, done, w.isGapCut = append(w.line, text[start:end]...), end, false
	}
	w.appendGap(text[done:])
}

// appendGap adds text that has no words, with one space for each run of white space.
func (w *window) appendGap(text []byte) {
	start := 0
	if len(w.spans) > 0 {
		start = w.spans[len(w.spans)-1].end
	}
	for len(text) > 0 && !w.isGapCut {
		r, size := utf8.DecodeRune(text)
		if !unicode.IsSpace(r) {
			w.line = append(w.line, text[:size]...)
		} else if len(w.line) == start || w.line[len(w.line)-1] != ' ' {
			w.line = append(w.line, ' ')
		}
		text = text[size:]
		if len(w.line)-start > longestGap {
			w.line, w.isGapCut = append(w.line[:start], gapMark...), true
		}
	}
}

// quote returns the words from start up to end, between width words on each side. A side
// that the document has too few for runs to its edge.
func (w *window) quote(start, end, width int64) (leftMatchRight [3][]byte) {
	first, last := start-w.first, end-1-w.first
	from, to := 0, len(w.line)
	if first >= width {
		from = w.spans[first-width].start
	}
	if last+width < int64(len(w.spans)) {
		to = w.spans[last+width].end
	}
	matchStart, matchEnd := w.spans[first].start, w.spans[last].end
	return [3][]byte{w.line[from:matchStart], w.line[matchStart:matchEnd], w.line[matchEnd:to]}
}
