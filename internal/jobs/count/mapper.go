package count

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/offload"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

// wordCounter counts words for one thread.
type wordCounter interface {
	// Add counts text that starts and ends at a cut, and does not keep it.
	Add(text []byte) error
	// Flush emits all that has been counted, and reports the warnings.
	Flush() error
	Close()
}

// processorCounter is the wordCounter that needs no device.
type processorCounter struct {
	*tokens.Counter
	task *engine.Task
}

func newProcessorCounter(t *engine.Task, rule *words.Rule, emit func(word []byte, n uint64)) processorCounter {
	return processorCounter{tokens.NewCounter(rule, t.Memory(), emit), t}
}

func (c processorCounter) Add(text []byte) error {
	c.Counter.Add(text)
	return c.task.Err()
}

func (c processorCounter) Flush() error {
	c.Drain()
	c.Report(c.task)
	return nil
}

// words returns each word with its count.
func (c counting) words(stage engine.StageID) *engine.Dataset {
	return c.job.Map(stage, c.plan, Summed, func(t *engine.Task) (engine.Mapper, error) {
		// A sentence can end inside what would be one word.
		if c.Ngram.N > 1 || c.Ngram.Context == segment.Sentence {
			return c.newGramMapper(t), nil
		}
		if c.GPU.Mode() == offload.Sum {
			return c.newMatrixMapper(t)
		}
		reader := input.NewReader(c.plan, c.Rule.Boundary(), t.Memory(), t)
		if c.device == nil {
			return &wordMapper{reader, newProcessorCounter(t, c.Rule, emitter(t))}, nil
		}
		counter := c.newDeviceCounter(t, emitter(t))
		reader.ReadInto(counter.room)
		return &wordMapper{reader, counter}, nil
	})
}

// wordMapper counts text without regard to documents.
type wordMapper struct {
	reader  *input.Reader
	counter wordCounter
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
