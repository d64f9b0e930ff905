package phrase

import (
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// Stretch is some consecutive words of one document.
type Stretch struct {
	Words int // that lie in the split
	// Matches are those that end here, in no order. Each belongs to the split of its first word.
	Matches    []Match
	IsLast     bool // of the document, or of its piece in this split
	IsBorrowed bool // it is one word past the end of the split
}

// Sink says what becomes of the matches. Begin and Add are needed.
type Sink struct {
	// Begin and Text are those of numbers.Sink.
	Begin func(*input.Document) (wanted bool)
	Text  func(piece []byte)
	// Add takes the document's next stretch. It may reorder the matches, and must not keep them.
	Add func(Stretch)
}

// Scanner finds the phrases of a set within the documents of splits, on one goroutine.
// It has the Scan and Report of a numbers.Scanner.
type Scanner struct {
	*numbers.Scanner
	matcher matcher
	sink    Sink
}

// NewScanner returns a scanner, which must be closed.
func NewScanner(set *Set, plan *input.Plan, rule *words.Rule, task numbers.Task, sink Sink) *Scanner {
	s := &Scanner{matcher: matcher{classes: newClasses(set, task.Memory())}, sink: sink}
	s.Scanner = numbers.NewScanner(numbers.Text{Plan: plan, Rule: rule}, task, numbers.Sink{
		Number: s.matcher.number, Begin: sink.Begin, Text: sink.Text, Add: s.add,
		WantsMore: func() bool { return len(s.matcher.waiting) > 0 }, Borrow: s.borrow,
	})
	return s
}

func (s *Scanner) add(own []uint32) error {
	isLast := len(own) > 0 && own[len(own)-1] == numbers.Break
	s.sink.Add(Stretch{Words: len(own) - oneIf(isLast), Matches: s.matcher.match(own, true), IsLast: isLast})
	if s.matcher.known.IsFull() {
		s.matcher.known.Clear()
		s.Forget()
	}
	return nil
}

func (s *Scanner) borrow(number uint32) error {
	s.sink.Add(Stretch{Matches: s.matcher.match([]uint32{number}, false), IsBorrowed: true})
	return nil
}

// Close frees the scanner's tables and buffers.
func (s *Scanner) Close() {
	s.Scanner.Close()
	s.matcher.known.Close()
}
