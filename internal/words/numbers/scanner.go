// Package numbers is the one way from text to word numbers. It reads splits context
// by context, cuts them in vector code, and hands on a number for each word. N-grams,
// co-occurrences and counts by document are then loops over integers.
package numbers

import (
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

// Break stands among numbers for the end of a context. Every document and split ends in one.
const Break = tokens.Break

const (
	// gatheredText is about how many bytes are numbered in one call.
	gatheredText = 32 << 10
	// indexShare is the part of a thread's memory in which it remembers tokens.
	indexShare = 4
)

// Task is what a Scanner needs of an *engine.Task.
type Task interface {
	input.Observer
	words.Reporter
	Memory() *memory.Budget
	Err() error
}

// Text says what is read.
type Text struct {
	Plan    *input.Plan
	Rule    *words.Rule
	Context segment.Kind
}

// Sink says what becomes of the words. Only Number and Add are needed.
type Sink struct {
	// Number is asked about each new word. It must not give Break, and must stay with
	// its answers until Scanner.Forget. A word that is not kept is left out.
	Number func(word []byte) (number uint32, kept bool)
	// Begin comes before the numbers of each document, or piece of one, and says
	// whether they are wanted. The document is valid until its last number is added.
	Begin func(*input.Document) (wanted bool)
	// Text is shown each piece of the split's text, whose numbers the next Add takes. It must not keep it.
	Text func(piece []byte)
	// Add takes the next numbers of the split, and may overwrite them.
	Add func(numbers []uint32) error
	// WantsMore reports whether the current context should be followed past the end
	// of the split, or further. Borrow then takes its next word.
	WantsMore func() bool
	Borrow    func(number uint32) error
}

// Scanner numbers the words of splits, on one goroutine.
type Scanner struct {
	// Index is for Preload, and for a Forget that comes at the end of the sink's Add.
	*tokens.Index
	contexts *segment.Scanner
	visitor  visitor
}

// NewScanner returns a scanner, which must be closed.
func NewScanner(text Text, task Task, sink Sink) *Scanner {
	indexSize := task.Memory().Limit() / indexShare
	task.Memory().Charge(indexSize)
	s := &Scanner{Index: tokens.NewIndex(text.Rule, memory.NewBudget(indexSize), sink.Number)}
	s.EndsPhrases = segment.LeavesPhrases(text.Context, text.Rule)
	s.visitor = visitor{
		sink: sink, task: task, index: s.Index, borrowed: text.Rule.NewScanner(), firstCut: text.Rule.Boundary().First,
	}
	s.contexts = segment.NewScanner(text.Plan, text.Rule, text.Context, task.Memory(), task, &s.visitor)
	return s
}

// Scan hands the sink all the numbers of a split.
func (s *Scanner) Scan(split int) error {
	for document, err := range s.contexts.Documents(split) {
		if err == nil {
			err = s.scan(document)
		}
		if err != nil {
			return err
		}
	}
	return s.visitor.addGathered()
}

func (s *Scanner) scan(document *input.Document) error {
	begin := s.visitor.sink.Begin
	if begin != nil && !begin(document) {
		return nil
	}
	if err := s.contexts.Scan(document); err != nil || begin == nil {
		return err
	}
	return s.visitor.addGathered()
}

// Close frees the scanner's tables and buffers.
func (s *Scanner) Close() {
	s.contexts.Close()
	s.Index.Close()
}

// visitor gathers short contexts, so that they are numbered together.
type visitor struct {
	sink     Sink
	task     Task
	index    *tokens.Index
	borrowed *words.Scanner // its warnings are the next split's to give
	firstCut func(text []byte) int

	text    []byte
	ends    []int // of the contexts in text
	numbers []uint32
	err     error

	borrowedAll bool // of a phrase
}

func (v *visitor) Text(chunk []byte) error {
	for len(chunk) > 0 && v.err == nil {
		size := v.nextCut(chunk)
		if v.sink.Text != nil {
			v.sink.Text(chunk[:size])
		}
		v.text, chunk = append(v.text, chunk[:size]...), chunk[size:]
		if len(v.text) >= gatheredText {
			v.err = v.addGathered()
		}
	}
	return v.err
}

// nextCut keeps what is numbered at once small, however large a record is.
func (v *visitor) nextCut(chunk []byte) int {
	if len(chunk) < 2*gatheredText {
		return len(chunk)
	}
	from := gatheredText
	for from > 0 && !utf8.RuneStart(chunk[from]) {
		from--
	}
	if cut := v.firstCut(chunk[from:]); cut > 0 {
		return from + cut
	}
	return len(chunk)
}

func (v *visitor) End() {
	v.borrowedAll = false
	if last := len(v.ends) - 1; last < 0 || v.ends[last] < len(v.text)-1 {
		v.ends, v.text = append(v.ends, len(v.text)), append(v.text, '\n')
	}
}

func (v *visitor) addGathered() error {
	if v.err != nil || len(v.text) == 0 {
		return v.err
	}
	v.numbers = v.index.Append(v.numbers[:0], v.text, v.ends)
	v.text, v.ends = v.text[:0], v.ends[:0]
	if v.err = v.sink.Add(v.numbers); v.err == nil {
		v.err = v.task.Err()
	}
	return v.err
}

func (v *visitor) WantsMore() bool {
	return v.sink.WantsMore != nil && !v.borrowedAll && v.addGathered() == nil && v.sink.WantsMore()
}

func (v *visitor) Borrow(chunk []byte) error {
	gap := 0
	endsPhrase := func(at int) bool { return v.index.EndsPhrases && words.HasVisible(chunk[gap:at]) }
	for word := range v.borrowed.Words(chunk) {
		start, end := v.borrowed.Span()
		if !v.WantsMore() || endsPhrase(start) {
			break
		}
		gap = end
		if number, kept := v.sink.Number(word); kept {
			v.err = v.sink.Borrow(number)
		}
	}
	v.borrowedAll = v.borrowedAll || endsPhrase(len(chunk))
	return v.err
}
