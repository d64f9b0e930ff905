package wordcount

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

// SpreadSink counts each word and the documents that hold it, as records in the
// order ByWord that ReadSpread reads. A document that it sees whole adds 1 to its
// words at once. Any other puts its ID in their keys, so that its pieces meet in
// one record:
//
//	key                 value
//	word | label        count | documents
//	word | label | ID   count | 0
type SpreadSink struct {
	// Label keeps the counts of the current document apart from those of documents
	// with another label. It is empty, or a codec field.
	Label []byte

	task       *engine.Task
	tally      *tokens.Tally
	id         input.ID
	whole      bool
	key, value []byte
}

// NewSpreadSink returns a SpreadSink that emits to t.
func NewSpreadSink(t *engine.Task) *SpreadSink {
	s := &SpreadSink{task: t}
	s.tally = tokens.NewTally(t.Memory(), func(word []byte, n uint64) {
		s.whole = false // the word may come again
		s.Emit(word, n)
	})
	return s
}

// Begin starts a document, or a piece of one.
func (s *SpreadSink) Begin(d *input.Document) { s.id, s.whole = d.ID, d.First && d.Last }

// Add counts a word of the current document n times.
func (s *SpreadSink) Add(word []byte, n uint64) { s.tally.Add(word, n) }

// End emits the words since Begin.
func (s *SpreadSink) End() { s.tally.Drain(s.Emit) }

// Close frees the sink's table.
func (s *SpreadSink) Close() { s.tally.Close() }

// Emit is Add for a word, which may be empty, that comes only once after Begin.
func (s *SpreadSink) Emit(word []byte, n uint64) {
	s.key = append(codec.AppendText(s.key[:0], word), s.Label...)
	documents := uint64(1)
	if !s.whole {
		s.key, documents = s.id.Append(s.key), 0
	}
	s.value = AppendAmount(AppendAmount(s.value[:0], n), documents)
	s.task.Emit(s.key, s.value)
}

// ReadSpread returns what a SpreadSink's record adds to its word, given what
// follows the label in its key.
func ReadSpread(id, value []byte) (count, documents uint64) {
	if len(id) > 0 {
		return Amount(value), 1
	}
	return Amount(value), Amount(value[AmountSize:])
}
