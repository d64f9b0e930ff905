package cooccur

import (
	"errors"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// A token is a word's id, perhaps marked as borrowed, or the end of a context.
const (
	borrowed   = 1 << 31
	contextEnd = 1<<32 - 1
)

var errContextTooLong = errors.New("context too long")

// A batch holds a stretch of text as tokens, until its pairs are counted.
//
// A pair belongs to the batch that owns its earlier word. Where a context is cut,
// by the end of a split or of the batch, the words that the window still reaches
// are borrowed: they only ever stand second in a pair.
type batch struct {
	window *window
	budget *memory.Budget
	count  func(tokens []uint32) error // takes tokens that start and end with contextEnd

	tokens   []uint32
	limit    int // the most tokens to hold, unless one window needs more
	open     int // where the last context starts
	borrowed int // how many tokens at its end are borrowed
}

// firstBatch is how many tokens a batch has room for until it grows.
const firstBatch = 4 << 10

func newBatch(w *window, budget *memory.Budget, limit int, count func([]uint32) error) *batch {
	b := &batch{window: w, budget: budget, count: count, limit: limit, open: 1}
	b.tokens = append(memory.Alloc[uint32](budget, min(firstBatch, limit))[:0], contextEnd)
	return b
}

func (b *batch) close() { memory.Free(b.budget, b.tokens) }

// add appends a word that the batch owns.
func (b *batch) add(id uint32) error {
	if len(b.tokens)+2 > cap(b.tokens) {
		if err := b.makeRoom(); err != nil {
			return err
		}
	}
	b.tokens = append(b.tokens, id)
	if b.window.unbounded && len(b.tokens)-b.open > longestContext {
		return errContextTooLong
	}
	return nil
}

// wantsMore reports whether the window of an owned word reaches past the last token.
func (b *batch) wantsMore() bool {
	return len(b.tokens)-b.open > b.borrowed && b.borrowed < b.window.reach
}

// borrow appends a word from past the end of the split, if wantsMore.
func (b *batch) borrow(id uint32) error {
	err := b.add(id | borrowed)
	b.borrowed++
	return err
}

// endContext closes the last context, and drops it if it holds no pair.
func (b *batch) endContext() {
	if len(b.tokens)-b.open < 2 {
		b.tokens = b.tokens[:b.open]
	} else {
		b.tokens = append(b.tokens, contextEnd)
	}
	b.open, b.borrowed = len(b.tokens), 0
}

func (b *batch) makeRoom() error {
	if cap(b.tokens) < b.limit {
		b.tokens = memory.Resize(b.budget, b.tokens, min(8*cap(b.tokens), b.limit+2))
		return nil
	}
	err := b.flush()
	if len(b.tokens) > cap(b.tokens)/2 {
		b.tokens = memory.Resize(b.budget, b.tokens, 2*cap(b.tokens))
	}
	return err
}

// flush counts the pairs of every word whose window is complete, and keeps the rest.
func (b *batch) flush() error {
	keep := max(b.open, len(b.tokens)-b.window.reach)
	kept := slices.Clone(b.tokens[keep:])
	if keep == b.open {
		b.tokens = b.tokens[:keep]
	} else {
		for i := keep; i < len(b.tokens); i++ {
			b.tokens[i] |= borrowed
		}
		b.tokens = append(b.tokens, contextEnd)
	}
	var err error
	if len(b.tokens) > 1 {
		err = b.count(b.tokens)
	}
	b.tokens, b.open = append(b.tokens[:1], kept...), 1
	return err
}
