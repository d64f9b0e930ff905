package wordcount

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

// Counter counts words for one thread.
type Counter interface {
	// Add counts text that starts and ends at a cut, and does not keep it.
	Add(text []byte) error
	// Flush emits all that has been counted, and reports the warnings.
	Flush() error
	Close()
}

// ProcessorCounter is the Counter that needs no device.
type ProcessorCounter struct {
	*tokens.Counter
	task *engine.Task
}

// NewProcessorCounter returns a counter whose counts become the task's records.
func NewProcessorCounter(t *engine.Task, rule *words.Rule) ProcessorCounter {
	return ProcessorCounter{tokens.NewCounter(rule, t.Memory(), &countSink{emit: Emitter(t), run: t.NewRun()}), t}
}

func (c ProcessorCounter) Add(text []byte) error {
	c.Counter.Add(text)
	return c.task.Err()
}

func (c ProcessorCounter) Flush() error {
	c.Drain()
	c.Report(c.task)
	return nil
}

func newWordMapper(t *engine.Task, plan *input.Plan, rule *words.Rule) engine.Mapper {
	return NewMapper(input.NewReader(plan, rule.Boundary(), t.Memory(), t), NewProcessorCounter(t, rule))
}

// NewMapper returns a mapper that gives a counter all of a reader's text, and closes both.
func NewMapper(reader *input.Reader, counter Counter) engine.Mapper {
	return &wordMapper{reader, counter}
}

// wordMapper counts text without regard to documents.
type wordMapper struct {
	reader  *input.Reader
	counter Counter
}

func (m *wordMapper) Map(split int) error {
	for chunk, err := range m.reader.Chunks(split) {
		if err == nil {
			err = m.counter.Add(chunk)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *wordMapper) Flush() error { return m.counter.Flush() }

func (m *wordMapper) Close() {
	m.reader.Close()
	m.counter.Close()
}
