package wordcount

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

func newWordMapper(t *engine.Task, plan *input.Plan, rule *words.Rule) engine.Mapper {
	counter := tokens.NewCounter(rule, t.Memory(), &countSink{emit: Emitter(t), run: t.NewRun()})
	return &wordMapper{t, input.NewReader(plan, rule.Boundary(), t.Memory(), t), counter}
}

// wordMapper counts text without regard to documents.
type wordMapper struct {
	task    *engine.Task
	reader  *input.Reader
	counter *tokens.Counter
}

func (m *wordMapper) Map(split int) error {
	for chunk, err := range m.reader.Chunks(split) {
		if err == nil {
			m.counter.Add(chunk)
			err = m.task.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *wordMapper) Flush() error {
	m.counter.Drain()
	m.counter.Report(m.task)
	return nil
}

func (m *wordMapper) Close() {
	m.reader.Close()
	m.counter.Close()
}
