package count

import (
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/codec"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/tokens"
)

// byWord is Summed for keys that start with a word as a codec field.
var byWord = engine.Order{Combine: addAmounts, Group: codec.TextSize}

// documentSink makes records of each document's counts.
type documentSink interface {
	begin(document *input.Document)
	// add may get a word of the document many times.
	add(word []byte, n uint64)
	end()
	close()
}

func (c counting) mapDocuments(newSink func(*engine.Task) documentSink) *engine.Dataset {
	return c.job.Map(c.plan, byWord, func(t *engine.Task) (engine.Mapper, error) {
		sink := newSink(t)
		counter := newProcessorCounter(t, c.Rule, sink.add)
		return &documentMapper{input.NewReader(c.plan, c.Rule.Boundary(), t.Memory(), t), counter, sink}, nil
	})
}

// documentMapper counts each document, or piece of one, by itself.
type documentMapper struct {
	reader  *input.Reader
	counter Counter
	sink    documentSink
}

func (m *documentMapper) Map(split int) error {
	for document, err := range m.reader.Documents(split) {
		if err != nil {
			return err
		}
		m.sink.begin(document)
		if err := m.count(document); err != nil {
			return err
		}
		m.sink.end()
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
	m.sink.close()
}

// wordsWithDocuments returns each word with its count and its number of documents.
func (c counting) wordsWithDocuments() *engine.Dataset {
	return c.mapDocuments(newSpreadSink).Then(Summed, func(t *engine.Task, in *engine.Records) error {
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

func newSpreadSink(t *engine.Task) documentSink {
	s := &spreadSink{task: t}
	s.tally = tokens.NewTally(t.Memory(), func(word []byte, n uint64) {
		s.whole = false
		s.emit(word, n)
	})
	return s
}

func (s *spreadSink) begin(d *input.Document)   { s.id, s.whole = d.ID, d.First && d.Last }
func (s *spreadSink) add(word []byte, n uint64) { s.tally.Add(word, n) }
func (s *spreadSink) end()                      { s.tally.Drain(s.emit) }
func (s *spreadSink) close()                    { s.tally.Close() }

func (s *spreadSink) emit(word []byte, n uint64) {
	s.key = codec.AppendText(s.key[:0], word)
	documents := uint64(1)
	if !s.whole {
		s.key, documents = s.id.Append(s.key), 0
	}
	s.value = AppendAmount(AppendAmount(s.value[:0], n), documents)
	s.task.Emit(s.key, s.value)
}
