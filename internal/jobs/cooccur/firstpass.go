package cooccur

import (
	"github.com/rankfold/rankfold/internal/contexts"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/count"
	"github.com/rankfold/rankfold/internal/words"
)

// countWords fills the vocabulary, in the order of the result: by word, or for a
// format that writes ids, by falling count or as --vocab lists the words.
func (m *matrixJob) countWords() (err error) {
	v, counts := m.vocabulary, m.wordCounts()
	switch {
	case m.VocabFile != "":
		err = m.countListedWords(counts)
	case m.MaxVocab > 0 || m.writesIDs():
		err = count.BroadcastRanked(counts, m.MinCount, m.MaxVocab, v.add)
	default:
		err = counts.Broadcast(m.isFrequent, func(word, n []byte) error { return v.add(word, count.Amount(n)) })
	}
	if err != nil {
		return err
	}
	if !m.writesIDs() {
		v.sort(v.byWord)
	}
	v.index()
	return nil
}

func (m *matrixJob) isFrequent(_, n []byte) bool { return count.Amount(n) >= m.MinCount }

func (m *matrixJob) wordCounts() *engine.Dataset {
	switch {
	case m.Baskets:
		return m.job.Map(m.plan, count.Summed, m.newItemCounter)
	case m.Context == contexts.Sentence: // a sentence can end inside what would be one word
		return m.job.Map(m.plan, count.Summed, m.newWordCounter)
	}
	return count.Words(m.job, m.plan, m.Rule)
}

// wordCounter counts words context by context.
type wordCounter struct {
	*contexts.Scanner
	task  *engine.Task
	words *words.Scanner
	one   []byte
}

func (m *matrixJob) newWordCounter(t *engine.Task) (engine.Mapper, error) {
	c := &wordCounter{task: t, words: m.Rule.NewScanner(), one: count.AppendAmount(nil, 1)}
	c.Scanner = contexts.NewScanner(m.plan, m.Rule, m.Context, t.Memory(), t, c)
	return c, nil
}

func (c *wordCounter) Map(split int) error { return c.Scan(split) }

func (c *wordCounter) Text(piece []byte) error {
	for word := range c.words.Words(piece) {
		c.task.Emit(word, c.one)
	}
	return c.task.Err()
}

func (*wordCounter) WantsMore() bool     { return false }
func (*wordCounter) Borrow([]byte) error { return nil }
func (*wordCounter) End()                {}

func (c *wordCounter) Flush() error {
	c.words.Report(c.task)
	return nil
}
