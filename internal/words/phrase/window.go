package phrase

import (
	"slices"

	"github.com/rankfold/rankfold/internal/words"
)

// Window quotes matches as they are written, on one line, once the words on their right
// have come. Finding where each word starts is slow beside numbering them, so it is done
// only near a match. A T is what the user notes about one.
type Window[T any] struct {
	set     *Set
	width   int // words on each side
	reach   int // how many words before a stretch a quotation may need
	quoted  func(about T, leftMatchRight [3][]byte)
	waiting []quotation[T]
	passed  int64 // words before the stretch

	stretch []byte // the text that is not passed yet
	held    []byte // the stretch before it, if that is not in the line
	line    line
}

type quotation[T any] struct {
	about      T
	start, end int64 // in words
}

// NewWindow returns a window that gives quoted each match between width words on each side.
// A side that the document has too few for runs to its edge.
func NewWindow[T any](set *Set, rule *words.Rule, width int, quoted func(about T, leftMatchRight [3][]byte)) *Window[T] {
	return &Window[T]{set: set, width: width, reach: 2*width + set.longest, quoted: quoted, line: line{scanner: rule.NewScanner()}}
}

// Restart begins a document.
func (w *Window[T]) Restart() {
	w.passed, w.held = 0, w.held[:0]
	w.line.restart(0)
}

// See takes a piece of the stretch.
func (w *Window[T]) See(piece []byte) { w.stretch = append(w.stretch, piece...) }

// Place returns how many of the document's words lie before a match of the stretch, and before its end.
func (w *Window[T]) Place(match Match) (start, end int64) {
	end = w.passed + int64(match.End)
	return end - int64(w.set.lengths[match.Phrase]), end
}

// Quote asks for a match of the stretch.
func (w *Window[T]) Quote(match Match, about T) {
	start, end := w.Place(match)
	w.waiting = append(w.waiting, quotation[T]{about, start, end})
}

// Pass moves on from the stretch, and hands over the quotations that it completes.
func (w *Window[T]) Pass(stretch Stretch) {
	if len(w.waiting) == 0 && (stretch.Words > w.reach || stretch.IsLast) {
		w.line.restart(w.passed)
		w.held, w.stretch = w.stretch, w.held[:0]
		w.passed += int64(stretch.Words)
		return
	}
	w.line.append(w.held)
	w.line.keepLast(w.reach)
	w.line.append(w.stretch)
	w.held, w.stretch = w.held[:0], w.stretch[:0]
	w.passed += int64(stretch.Words)
	w.waiting = slices.DeleteFunc(w.waiting, func(q quotation[T]) bool {
		isComplete := stretch.IsLast || q.end+int64(w.width) <= w.passed
		if isComplete {
			w.quoted(q.about, w.line.around(q.start, q.end, int64(w.width)))
		}
		return isComplete
	})
}
