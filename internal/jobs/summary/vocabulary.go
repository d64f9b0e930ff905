package summary

import (
	"math/bits"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

const (
	// The parts of a thread's memory.
	lexiconShare = 4
	marksShare   = 8

	// mostMarks keeps the lexicon, and so each group's bits, short where groups are many.
	mostMarks     = 128 << 20
	bytesPerGroup = 160 // on the Go heap, besides its key
)

// vocabulary remembers which words each group has, so that a pair is emitted once.
type vocabulary struct {
	*numbers.Lexicon
	budget *memory.Budget
	marks  map[string]*marks
	size   int64 // of those
}

// marks has a bit for each word's number.
type marks struct{ bits []uint64 }

func newVocabulary(budget *memory.Budget) *vocabulary {
	return &vocabulary{Lexicon: numbers.NewLexicon(budget, budget.Limit()/lexiconShare), budget: budget, marks: map[string]*marks{}}
}

func (v *vocabulary) add(group []byte, words []uint32) {
	m := v.marks[string(group)]
	if m == nil {
		m = new(marks)
		v.marks[string(group)] = m
		v.size += int64(bytesPerGroup + 2*len(group))
	}
	if needed := v.Len()/64 + 1; needed > len(m.bits) {
		room := needed + needed/4
		v.size += 8 * int64(room-len(m.bits))
		m.bits = memory.Resize(v.budget, m.bits, room)[:room]
	}
	seen := m.bits
	for _, word := range words {
		seen[word/64] |= 1 << (word % 64)
	}
}

func (v *vocabulary) isFull() bool {
	return v.IsFull() || v.size > min(v.budget.Limit()/marksShare, mostMarks)
}

// drain visits each word of each group, and forgets them all.
func (v *vocabulary) drain(visit func(word []byte, group string)) {
	for group, m := range v.marks {
		for i, seen := range m.bits {
			for ; seen != 0; seen &= seen - 1 {
				visit(v.Word(uint32(64*i+bits.TrailingZeros64(seen))), group)
			}
		}
	}
	v.freeMarks()
	v.Clear()
}

func (v *vocabulary) freeMarks() {
	for _, m := range v.marks {
		memory.Free(v.budget, m.bits)
	}
	clear(v.marks)
	v.size = 0
}

func (v *vocabulary) close() {
	v.freeMarks()
	v.Close()
}
