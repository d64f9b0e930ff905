package segment

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
)

// A Visitor is given the contexts of a split, in pieces that cut no word.
type Visitor interface {
	// Text takes a piece of the current context that lies in the split.
	Text(piece []byte) error
	// WantsMore reports whether the current context should be followed past the
	// end of the split, or further.
	WantsMore() bool
	// Borrow takes a piece of the current context that lies past the split.
	Borrow(piece []byte) error
	// End ends the current context, which may be empty.
	End()
}

// Scanner reads splits on one goroutine.
type Scanner struct {
	reader   *input.Reader
	cutter   sink
	router   router
	document *input.Document
}

// NewScanner returns a scanner that gives the visitor contexts of one kind. It
// must be closed.
func NewScanner(plan *input.Plan, rule *words.Rule, kind Kind, budget *memory.Budget, observer input.Observer, visitor Visitor) *Scanner {
	boundary := rule.Boundary()
	if kind == Sentence || kind == Phrase {
		boundary = forSentences(boundary)
	}
	s := &Scanner{reader: input.NewReader(plan, boundary, budget, observer), router: router{visitor: visitor}}
	s.cutter = newCutter(kind, rule, &s.router, func(err error) {
		s.router.err = fmt.Errorf("%s: %w", s.document.Name(), err)
	})
	return s
}

// Close frees the scanner's buffers.
func (s *Scanner) Close() { s.reader.Close() }

// Documents yields the documents of a split, to be scanned or passed over.
func (s *Scanner) Documents(split int) iter.Seq2[*input.Document, error] {
	return s.reader.Documents(split)
}

// Scan visits the contexts of a document. The first may have begun in the split before.
func (s *Scanner) Scan(document *input.Document) error {
	s.document = document
	r := &s.router
	r.owed, r.past, r.done = 0, false, false
	read := s.document.Next
	for r.err == nil && (!r.past || r.wantsMore()) {
		chunk, err := read()
		switch {
		case err == nil:
			if !r.past {
				r.owed += len(chunk)
			}
			s.cutter.write(chunk)
		case !errors.Is(err, io.EOF):
			return err
		case r.past || s.document.Last:
			s.cutter.end()
			return r.err
		default:
			read, r.past = s.document.Extend, true
		}
	}
	s.cutter.end()
	return r.err
}

// router is the sink behind the cutters. They may hold text back, so it counts
// bytes to tell the split's own from those past its end.
type router struct {
	visitor Visitor
	err     error

	owed int  // bytes of the split that the cutters have not yet passed on
	past bool // the cutters have had all of the split
	done bool // the split's last context has ended
}

func (r *router) wantsMore() bool { return r.owed > 0 || !r.done && r.visitor.WantsMore() }

func (r *router) write(piece []byte) {
	own := min(r.owed, len(piece))
	r.owed -= own
	if own > 0 && r.err == nil {
		r.err = r.visitor.Text(piece[:own])
	}
	if own < len(piece) && r.err == nil && r.wantsMore() {
		r.err = r.visitor.Borrow(piece[own:])
	}
}

func (r *router) end() {
	r.visitor.End()
	r.done = r.past && r.owed == 0
}
