package wordcount

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/ngram"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

// gramMapper is wordMapper for n-grams.
type gramMapper struct {
	scanner *ngram.Scanner
	tally   *tokens.Tally
	emit    func(gram []byte, n uint64)
}

func newGramMapper(t *engine.Task, plan *input.Plan, rule *words.Rule, grams ngram.Options) *gramMapper {
	m := &gramMapper{emit: Emitter(t)}
	m.tally = tokens.NewTally(t.Memory(), m.emit)
	m.scanner = ngram.NewScanner(plan, rule, grams, t, func(_ *input.Document, gram []byte) { m.tally.Add(gram, 1) })
	return m
}

func (m *gramMapper) Map(split int) error { return m.scanner.Scan(split) }

func (m *gramMapper) Flush() error {
	m.tally.Drain(m.emit)
	m.scanner.Report()
	return nil
}

func (m *gramMapper) Close() {
	m.scanner.Close()
	m.tally.Close()
}

// documentGramMapper is documentMapper for n-grams.
type documentGramMapper struct {
	scanner *ngram.Scanner
	sink    DocumentSink
	current input.ID
	begun   bool
}

func newDocumentGramMapper(t *engine.Task, plan *input.Plan, rule *words.Rule, grams ngram.Options, sink DocumentSink) *documentGramMapper {
	m := &documentGramMapper{sink: sink}
	m.scanner = ngram.NewScanner(plan, rule, grams, t, func(document *input.Document, gram []byte) {
		if !m.begun || document.ID != m.current {
			m.endDocument()
			m.current, m.begun = document.ID, true
			sink.Begin(document)
		}
		sink.Add(gram, 1)
	})
	return m
}

func (m *documentGramMapper) endDocument() {
	if m.begun {
		m.sink.End()
		m.begun = false
	}
}

func (m *documentGramMapper) Map(split int) error { return m.scanner.Scan(split) }

func (m *documentGramMapper) Flush() error {
	m.endDocument()
	m.scanner.Report()
	return nil
}

func (m *documentGramMapper) Close() {
	m.scanner.Close()
	m.sink.Close()
}
