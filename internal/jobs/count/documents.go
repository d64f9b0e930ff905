package count

import (
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/codec"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
)

// ByWord is Summed for keys that start with a word as a codec field, which is their group.
var ByWord = engine.Order{Combine: addAmounts, Group: codec.TextSize}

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
	counter wordCounter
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
