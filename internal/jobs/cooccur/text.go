package cooccur

import (
	"errors"
	"fmt"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

func (m *matrixJob) text() numbers.Text {
	return numbers.Text{Plan: m.plan, Rule: m.Rule, Context: m.Context}
}

// newTextScanner returns a scanner that adds the words of each context to a batch.
func (m *matrixJob) newTextScanner(t *engine.Task, b *batch) *numbers.Scanner {
	var current *input.Document
	explain := func(err error) error {
		if !errors.Is(err, errContextTooLong) {
			return err
		}
		return fmt.Errorf("%s: a %s has over %d words, and pairing each with all the others would take too long; "+
			"give a --window such as 10, or a smaller --context", current.Name(), m.Context, longestContext)
	}
	sink := numbers.Sink{
		Number:    m.vocabulary.kept,
		Add:       func(ids []uint32) error { return explain(b.addAll(ids)) },
		WantsMore: b.wantsMore,
		Borrow:    func(id uint32) error { return explain(b.borrow(id)) },
	}
	if b.window.unbounded { // only then can a context be too long
		sink.Begin = func(document *input.Document) bool {
			current = document
			return true
		}
	}
	scanner := numbers.NewScanner(m.text(), t, sink)
	scanner.Preload(m.vocabulary.size(), m.vocabulary.keptWords)
	return scanner
}

func (b *batch) addAll(ids []uint32) error {
	for _, id := range ids {
		if id == numbers.Break {
			b.endContext()
		} else if err := b.add(id); err != nil {
			return err
		}
	}
	return nil
}
