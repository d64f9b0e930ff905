package cooccur

import (
	"errors"
	"fmt"

	"github.com/rankfold/rankfold/internal/contexts"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/memory"
	"github.com/rankfold/rankfold/internal/tokens"
)

// indexShare is the part of a thread's memory in which it remembers words' ids.
const indexShare = 4

// mapBatches makes a pass over the input that gives it to counters as batches.
func (m *matrixJob) mapBatches(order engine.Order, newCounter func(*engine.Task) counter) *engine.Dataset {
	return m.job.Map(m.plan, order, func(t *engine.Task) (engine.Mapper, error) {
		indexSize := t.Memory().Limit() / indexShare
		t.Memory().Charge(indexSize)
		counter := newCounter(t)
		b := newBatch(m.window, t.Memory(), counter.batchSize, counter.count)
		if m.Baskets {
			return batchMapper{m.newBasketReader(t, rereading{t}, m.basketAdder(b)), b}, nil
		}
		text := &textScanner{batch: b, index: tokens.NewIndex(m.Rule, memory.NewBudget(indexSize), m.vocabulary.kept), kind: m.Context}
		text.Scanner = contexts.NewScanner(m.plan, m.Rule, m.Context, t.Memory(), rereading{t}, text)
		return batchMapper{text, b}, nil
	})
}

// rereading leaves the warnings about the input to the first pass.
type rereading struct{ *engine.Task }

func (rereading) Warn(_, _ string) {}

// batchMapper has a scanner fill a batch.
type batchMapper struct {
	scanner interface {
		Scan(split int) error
		Close()
	}
	batch *batch
}

func (m batchMapper) Map(split int) error { return m.scanner.Scan(split) }
func (m batchMapper) Flush() error        { return m.batch.flush() }

func (m batchMapper) Close() {
	m.scanner.Close()
	m.batch.close()
}

func (m *matrixJob) basketAdder(b *batch) func(items [][]byte) error {
	return func(items [][]byte) error {
		defer b.endContext()
		for _, item := range items {
			if id, kept := m.vocabulary.kept(item); kept {
				if err := b.add(id); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// textScanner adds the words of each context to a batch.
type textScanner struct {
	*contexts.Scanner
	batch *batch
	index *tokens.Index
	kind  contexts.Kind
	ids   []uint32
}

func (s *textScanner) Text(piece []byte) error {
	s.ids = s.index.Append(s.ids[:0], piece)
	for _, id := range s.ids {
		if err := s.batch.add(id); err != nil {
			return s.explain(err)
		}
	}
	return nil
}

func (s *textScanner) WantsMore() bool { return s.batch.wantsMore() }

func (s *textScanner) Borrow(piece []byte) error {
	s.ids = s.index.Append(s.ids[:0], piece)
	for i := 0; i < len(s.ids) && s.WantsMore(); i++ {
		if err := s.batch.borrow(s.ids[i]); err != nil {
			return s.explain(err)
		}
	}
	return nil
}

func (s *textScanner) End() { s.batch.endContext() }

func (s *textScanner) Close() {
	s.Scanner.Close()
	s.index.Close()
}

func (s *textScanner) explain(err error) error {
	if !errors.Is(err, errContextTooLong) {
		return err
	}
	return fmt.Errorf("%s: a %s has over %d words, and pairing each with all the others would take too long; "+
		"give a --window such as 10, or a smaller --context", s.Document().Name(), s.kind, longestContext)
}
