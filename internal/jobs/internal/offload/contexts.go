package offload

import (
	"cmp"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// contextReader gives a feed text context by context. An n-gram belongs to the split, and
// to the feed's batch, that holds its first word; a context that goes on lends it the rest.
type contextReader struct {
	*segment.Scanner
	pass     Pass
	task     *engine.Task
	feed     *dictionary.Feed
	scanner  *words.Scanner // its warnings are the dictionary's to give
	surveyor *words.Scanner
	firstCut func(text []byte) int

	overlap  int // the words that follow an n-gram's first
	hasText  bool
	borrowed int
	bytes    int64

	// Only if documents are kept.
	document *input.Document
	label    []byte
	hasID    bool // the label ends in the document's ID

	err error
}

func newContextReader(g Pass, t *engine.Task, feed *dictionary.Feed, surveyor *words.Scanner) *contextReader {
	r := &contextReader{
		pass: g, task: t, feed: feed, scanner: g.Rule.NewScanner(), firstCut: g.Rule.Boundary().First,
		surveyor: surveyor, overlap: g.Lengths.Longest() - 1,
	}
	r.Scanner = segment.NewScanner(g.Plan, g.Rule, g.Context, t.Memory(), t, r)
	return r
}

func (r *contextReader) read(split int) error {
	for document, err := range r.Documents(split) {
		if err == nil {
			err = r.scan(document)
		}
		if err = cmp.Or(err, r.err); err != nil {
			return err
		}
	}
	r.task.Count("gpu_bytes", r.bytes)
	r.bytes = 0
	return nil
}

func (r *contextReader) scan(document *input.Document) error {
	if r.pass.Wanted != nil && !r.pass.Wanted(document) {
		return nil
	}
	if r.pass.Keeps < dictionary.Documents {
		return r.Scan(document)
	}
	r.document, r.label, r.hasID = document, r.label[:0], false
	if label := r.pass.Labelling.Label; label != nil {
		var isWanted bool
		if r.label, isWanted = label(r.label, document); !isWanted {
			return nil
		}
	}
	err := r.Scan(document)
	r.endDocument(document.First && document.Last)
	return err
}

// endDocument ends the part of a document that a batch holds. Where documents are counted,
// the parts of one meet again under its ID.
func (r *contextReader) endDocument(isWhole bool) {
	if r.document == nil || r.err != nil {
		return
	}
	if r.pass.Labelling.Documents && !isWhole && !r.hasID {
		r.label, r.hasID = r.document.ID.Append(r.label), true
	}
	r.err = r.feed.EndDocument(r.label)
}

// words yields where each word of a piece that stays in the text is written.
func (r *contextReader) words(piece []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for word := range r.scanner.Words(piece) {
			start, end := r.scanner.Span()
			if (r.pass.IsKept == nil || r.pass.IsKept(word)) && !yield(piece[start:end]) {
				return
			}
		}
	}
}

func (r *contextReader) Text(piece []byte) error {
	r.hasText = true
	r.bytes += int64(len(piece))
	r.surveyor.Survey(piece)
	r.add(piece)
	if r.err == nil && r.feed.IsFull() {
		r.breakAfter(piece)
		r.err = cmp.Or(r.err, r.task.Err())
	}
	return r.err
}

func (r *contextReader) add(text []byte) {
	if r.err == nil {
		r.err = r.feed.Add(text)
	}
}

// breakAfter ends the batch, and starts the next with the last words of the piece, if it has enough.
func (r *contextReader) breakAfter(piece []byte) {
	var last [][]byte
	for size, from := 1<<10, len(piece); len(last) < r.overlap; size *= 4 {
		if from == 0 {
			return
		}
		from = r.cutBefore(piece, size)
		last = slices.Collect(r.words(piece[from:]))
	}
	r.err = r.feed.Break(r.overlap)
	r.endDocument(false)
	for _, word := range last[len(last)-r.overlap:] {
		r.add(word)
	}
}

// cutBefore returns a place among the last size bytes of a piece that lies in no word.
func (r *contextReader) cutBefore(piece []byte, size int) int {
	from := max(len(piece)-size, 0)
	for from > 0 && !utf8.RuneStart(piece[from]) {
		from--
	}
	if from == 0 {
		return 0
	}
	if cut := r.firstCut(piece[from:]); cut > 0 {
		return from + cut
	}
	return len(piece)
}

func (r *contextReader) WantsMore() bool { return r.hasText && r.borrowed < r.overlap }

func (r *contextReader) Borrow(piece []byte) error {
	for word := range r.words(piece) {
		if !r.WantsMore() {
			break
		}
		r.add(word)
		r.borrowed++
	}
	return r.err
}

func (r *contextReader) End() {
	if r.err == nil {
		r.err = r.feed.Break(r.borrowed)
	}
	if r.feed.IsFull() {
		r.endDocument(false)
	}
	r.hasText, r.borrowed = false, 0
}
