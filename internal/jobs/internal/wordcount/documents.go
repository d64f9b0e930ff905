package wordcount

import (
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/ngram"
)

// ByWord is Summed for keys that start with a word as a codec field, which is their group.
var ByWord = engine.Order{Combine: addAmounts, Group: codec.TextSize}

// DocumentSink makes records of each document's counts.
type DocumentSink interface {
	// Begin starts a document, or some of its pieces, and must not keep its argument.
	Begin(document *input.Document)
	// Add may get a word of the document many times.
	Add(word []byte, n uint64)
	End()
	Close()
}

// MapDocuments returns the records that each thread's sink makes of a plan.
func MapDocuments(
	job *engine.Job, stage engine.StageID, plan *input.Plan, rule *words.Rule, grams ngram.Options,
	order engine.Order, newSink func(*engine.Task) DocumentSink,
) *engine.Dataset {
	return job.Map(stage, plan, order, func(t *engine.Task) (engine.Mapper, error) {
		if grams.N > 1 {
			return newDocumentGramMapper(t, plan, rule, grams, newSink(t)), nil
		}
		return NewDocumentMapper(t, plan, rule, newSink(t)), nil
	})
}

// documentMapper counts each document by itself. It counts the pieces of a large
// one together, for as long as no other document comes between them.
type documentMapper struct {
	reader  *input.Reader
	counter Counter
	sink    DocumentSink

	current input.ID
	begun   bool // the sink has begun the current document, and not ended it
}

// NewDocumentMapper returns a mapper that hands the words of each document to a sink.
func NewDocumentMapper(t *engine.Task, plan *input.Plan, rule *words.Rule, sink DocumentSink) engine.Mapper {
	reader := input.NewReader(plan, rule.Boundary(), t.Memory(), t)
	return &documentMapper{reader: reader, counter: NewProcessorCounter(t, rule, sink.Add), sink: sink}
}

func (m *documentMapper) Map(split int) error {
	for document, err := range m.reader.Documents(split) {
		if err == nil {
			err = m.count(document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *documentMapper) count(document *input.Document) error {
	if !m.begun || document.ID != m.current || document.First {
		if err := m.Flush(); err != nil {
			return err
		}
		m.current, m.begun = document.ID, true
		m.sink.Begin(document)
	}
	for {
		chunk, err := document.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = m.counter.Add(chunk)
		}
		if err != nil {
			return err
		}
	}
}

// Flush ends the current document.
func (m *documentMapper) Flush() error {
	if !m.begun {
		return nil
	}
	m.begun = false
	err := m.counter.Flush()
	m.sink.End()
	return err
}

func (m *documentMapper) Close() {
	m.reader.Close()
	m.counter.Close()
	m.sink.Close()
}
