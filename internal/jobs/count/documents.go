package count

import (
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/codec"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/tokens"
	"github.com/rankfold/rankfold/internal/words"
)

// byWord is Summed for keys that start with a word as a codec field.
var byWord = engine.Order{Combine: addAmounts, Group: codec.TextSize}

// DocumentSink makes records of each document's counts.
type DocumentSink interface {
	Begin(document *input.Document)
	// Add may get a word of the document many times.
	Add(word []byte, n uint64)
	End()
	Close()
}

// MapDocuments returns the records that each thread's sink makes of a plan.
func MapDocuments(job *engine.Job, plan *input.Plan, rule *words.Rule, order engine.Order, newSink func(*engine.Task) DocumentSink) *engine.Dataset {
	return counting{job: job, plan: plan, Options: Options{Rule: rule}}.mapDocuments(order, newSink)
}

func (c counting) mapDocuments(order engine.Order, newSink func(*engine.Task) DocumentSink) *engine.Dataset {
	return c.job.Map(c.plan, order, func(t *engine.Task) (engine.Mapper, error) {
		sink := newSink(t)
		if c.Ngram.N > 1 {
			return c.newDocumentGramMapper(t, sink), nil
		}
		counter := newProcessorCounter(t, c.Rule, sink.Add)
		return &documentMapper{input.NewReader(c.plan, c.Rule.Boundary(), t.Memory(), t), counter, sink}, nil
	})
}

// documentMapper counts each document, or piece of one, by itself.
type documentMapper struct {
	reader  *input.Reader
	counter Counter
	sink    DocumentSink
}

func (m *documentMapper) Map(split int) error {
	for document, err := range m.reader.Documents(split) {
		if err != nil {
			return err
		}
		m.sink.Begin(document)
		if err := m.count(document); err != nil {
			return err
		}
		m.sink.End()
	}
	return nil
}

func (m *documentMapper) count(document *input.Document) error {
	for {
		chunk, err := document.Next()
		if errors.Is(err, io.EOF) {
			return m.counter.Flush()
		}
		if err == nil {
			err = m.counter.Add(chunk)
		}
		if err != nil {
			return err
		}
	}
}

func (*documentMapper) Flush() error { return nil }

func (m *documentMapper) Close() {
	m.reader.Close()
	m.counter.Close()
	m.sink.Close()
}

// wordsWithDocuments returns each word with its count and its number of documents.
func (c counting) wordsWithDocuments() *engine.Dataset {
	return c.mapDocuments(byWord, newSpreadSink).Then(Summed, func(t *engine.Task, in *engine.Records) error {
		run := t.NewRun()
		defer run.Close()
		var value []byte
		for in.NextGroup() {
			var count, documents uint64
			for in.NextInGroup() {
				count += Amount(in.Value())
				documents += Amount(in.Value()[amountSize:])
				if len(in.Key()) > len(in.Group()) {
					documents++
				}
			}
			word, _ := codec.CutText(in.Group())
			value = AppendAmount(AppendAmount(value[:0], count), documents)
			run.Add(word, value)
		}
		return nil
	})
}

// spreadSink counts the documents of each word. A document that it sees whole
// adds 1 to its words at once. Any other puts its ID in their keys, so that its
// pieces meet in one record, which the reducer counts.
type spreadSink struct {
	task       *engine.Task
	tally      *tokens.Tally
	id         input.ID
	whole      bool
	key, value []byte
}

func newSpreadSink(t *engine.Task) DocumentSink {
	s := &spreadSink{task: t}
	s.tally = tokens.NewTally(t.Memory(), func(word []byte, n uint64) {
		s.whole = false
		s.emit(word, n)
	})
	return s
}

func (s *spreadSink) Begin(d *input.Document)   { s.id, s.whole = d.ID, d.First && d.Last }
func (s *spreadSink) Add(word []byte, n uint64) { s.tally.Add(word, n) }
func (s *spreadSink) End()                      { s.tally.Drain(s.emit) }
func (s *spreadSink) Close()                    { s.tally.Close() }

func (s *spreadSink) emit(word []byte, n uint64) {
	s.key = codec.AppendText(s.key[:0], word)
	documents := uint64(1)
	if !s.whole {
		s.key, documents = s.id.Append(s.key), 0
	}
	s.value = AppendAmount(AppendAmount(s.value[:0], n), documents)
	s.task.Emit(s.key, s.value)
}
