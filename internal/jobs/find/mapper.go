package find

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

// collector makes records of the matches on one thread.
type collector interface {
	begin()
	add(phrase.Stretch)
	flush()
	close()
}

// mapper reads documents for its collectors.
type mapper struct {
	*search
	task       *engine.Task
	scanner    *phrase.Scanner
	collectors []collector

	document *input.Document
	group    []byte
	name     []byte // empty until it is needed
}

func (s *search) newMapper(t *engine.Task) (engine.Mapper, error) {
	m := &mapper{search: s, task: t}
	sink := phrase.Sink{Begin: m.begin, Add: m.add}
	if s.html != "" || !s.lines && !s.byDocument {
		m.collectors = append(m.collectors, &totals{tallies: newTallies(m)})
	}
	if s.byDocument {
		m.collectors = append(m.collectors, &documentCounts{tallies: newTallies(m)})
	}
	if s.quotes() {
		c := newConcordance(m)
		m.collectors, sink.Text = append(m.collectors, c), c.window.See
	}
	m.scanner = phrase.NewScanner(s.phrases.Set, s.plan, s.rule, t, sink)
	return m, nil
}

func (m *mapper) Map(split int) error { return m.scanner.Scan(split) }

func (m *mapper) begin(document *input.Document) bool {
	m.document, m.name = document, m.name[:0]
	if m.groups.IsSet() {
		m.group = m.groups.AppendKey(m.group[:0], document)
	}
	for _, c := range m.collectors {
		c.begin()
	}
	return true
}

func (m *mapper) add(stretch phrase.Stretch) {
	for _, c := range m.collectors {
		c.add(stretch)
	}
}

func (m *mapper) documentName() []byte {
	if len(m.name) == 0 {
		m.name = append(m.name, m.document.Name()...)
	}
	return m.name
}

func (m *mapper) Flush() error {
	for _, c := range m.collectors {
		c.flush()
	}
	m.scanner.Report(m.task)
	return m.task.Err()
}

func (m *mapper) Close() {
	for _, c := range m.collectors {
		c.close()
	}
	m.scanner.Close()
}
