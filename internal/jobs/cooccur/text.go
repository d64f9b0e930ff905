package cooccur

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

func (m *matrixJob) text() numbers.Text {
	return numbers.Text{Plan: m.plan, Rule: m.Rule, Context: m.Context}
}

// newTextScanner returns a scanner that adds the words of each context to a batch.
func (m *matrixJob) newTextScanner(t *engine.Task, b *batch, by numbering) *numbers.Scanner {
	var current *input.Document
	explain := func(err error) error {
		if !errors.Is(err, errContextTooLong) {
			return err
		}
		return fmt.Errorf("%s: a %s has over %d words, and pairing each with all the others would take too long; "+
			"give a --window such as 10, or a smaller --context", current.Name(), m.Context, longestContext)
	}
	sink := numbers.Sink{
		Number: by.number,
		Add: func(ids []uint32) error {
			if err := b.addAll(ids); err != nil {
				return explain(err)
			}
			return by.added()
		},
		WantsMore: b.wantsMore,
		Borrow:    func(id uint32) error { return explain(b.borrow(id)) },
	}
	if b.window.unbounded { // only then can a context be too long
		sink.Begin = func(document *input.Document) bool {
			current = document
			return true
		}
	}
	return numbers.NewScanner(m.text(), t, sink)
}

func (b *batch) addAll(ids []uint32) error {
	for len(ids) > 0 {
		if ids[0] == numbers.Break {
			b.endContext()
			ids = ids[1:]
			continue
		}
		// The words that fit are copied at once, but for the last, which gets add's checks.
		words := ids[:min(len(ids), max(cap(b.tokens)-len(b.tokens)-1, 1))]
		if end := slices.Index(words, numbers.Break); end >= 0 {
			words = words[:end]
		}
		b.tokens, ids = append(b.tokens, words[:len(words)-1]...), ids[len(words):]
		if err := b.add(words[len(words)-1]); err != nil {
			return err
		}
	}
	return nil
}
