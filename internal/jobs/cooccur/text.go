package cooccur

import (
	"errors"
	"fmt"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/words/segment"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

// gatheredText is how many bytes of short contexts are looked up together.
const gatheredText = 16 << 10

// textScanner adds the words of each context to a batch.
type textScanner struct {
	contexts *segment.Scanner
	kind     segment.Kind
	batch    *batch
	index    *tokens.Index

	text []byte // not yet in the batch
	ends []int  // of the contexts in text
	ids  []uint32
	err  error
}

func (m *matrixJob) newTextScanner(t *engine.Task, b *batch, indexBudget *memory.Budget) *textScanner {
	s := &textScanner{kind: m.Context, batch: b, index: tokens.NewIndex(m.Rule, indexBudget, m.vocabulary.kept)}
	s.index.Preload(m.vocabulary.size(), m.vocabulary.keptWords)
	s.contexts = segment.NewScanner(m.plan, m.Rule, m.Context, t.Memory(), t, s)
	return s
}

func (s *textScanner) Scan(split int) error {
	if err := s.contexts.Scan(split); err != nil {
		return err
	}
	s.addGathered()
	return s.err
}

func (s *textScanner) Text(chunk []byte) error {
	s.text = append(s.text, chunk...)
	// A context that is too long must be found while its document is current.
	if len(s.text) >= gatheredText || s.batch.window.unbounded {
		s.addGathered()
	}
	return s.err
}

func (s *textScanner) End() {
	if last := len(s.ends) - 1; last < 0 || s.ends[last] < len(s.text)-1 {
		s.ends, s.text = append(s.ends, len(s.text)), append(s.text, '\n')
	}
}

func (s *textScanner) addGathered() {
	s.ids = s.index.Append(s.ids[:0], s.text, s.ends)
	s.text, s.ends = s.text[:0], s.ends[:0]
	for _, id := range s.ids {
		if id == tokens.Break {
			s.batch.endContext()
		} else if err := s.batch.add(id); err != nil {
			s.fail(err)
			return
		}
	}
}

func (s *textScanner) WantsMore() bool {
	s.addGathered()
	return s.err == nil && s.batch.wantsMore()
}

func (s *textScanner) Borrow(chunk []byte) error {
	s.ids = s.index.Append(s.ids[:0], chunk, nil)
	for i := 0; i < len(s.ids) && s.err == nil && s.batch.wantsMore(); i++ {
		s.fail(s.batch.borrow(s.ids[i]))
	}
	return s.err
}

func (s *textScanner) fail(err error) {
	if errors.Is(err, errContextTooLong) {
		err = fmt.Errorf("%s: a %s has over %d words, and pairing each with all the others would take too long; "+
			"give a --window such as 10, or a smaller --context", s.contexts.Document().Name(), s.kind, longestContext)
	}
	if s.err == nil {
		s.err = err
	}
}

func (s *textScanner) Close() {
	s.contexts.Close()
	s.index.Close()
}
