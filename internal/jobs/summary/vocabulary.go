package summary

import (
	"math/bits"

	"github.com/rankfold/rankfold/internal/base/memory"
)

const (
	memoryShare = 4 // of a thread's
	// largest keeps the list of words, and so each group's bits, short where groups are many.
	largest       = 128 << 20
	bytesPerGroup = 160 // on the Go heap, besides its key
)

// vocabulary remembers which words each group has, so that a pair is seldom emitted twice.
type vocabulary struct {
	budget *memory.Budget
	text   []byte
	ends   []uint32 // in text, after a first 0
	marks  map[string]*marks
	size   int64 // of those
}

// marks has a bit for each word's number.
type marks struct{ bits []uint64 }

func newVocabulary(budget *memory.Budget) *vocabulary {
	return &vocabulary{budget: budget, ends: memory.Append(budget, nil, uint32(0)), marks: map[string]*marks{}}
}

// number gives even a known word a new number. The scanner seldom asks again, and the
// sort drops repeats for less than a search here would cost.
func (v *vocabulary) number(word []byte) (number uint32, kept bool) {
	v.text = memory.Append(v.budget, v.text, word...)
	v.ends = memory.Append(v.budget, v.ends, uint32(len(v.text)))
	return uint32(len(v.ends) - 2), true
}

func (v *vocabulary) add(group []byte, words []uint32) {
	m := v.marks[string(group)]
	if m == nil {
		m = new(marks)
		v.marks[string(group)] = m
		v.size += int64(bytesPerGroup + 2*len(group))
	}
	if needed := len(v.ends)/64 + 1; needed > len(m.bits) {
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
	return v.size+2*int64(len(v.text)+4*len(v.ends)) > min(v.budget.Limit()/memoryShare, largest)
}

// drain visits each word of each group, and forgets them all.
func (v *vocabulary) drain(visit func(word []byte, group string)) {
	for group, m := range v.marks {
		for i, seen := range m.bits {
			for ; seen != 0; seen &= seen - 1 {
				number := 64*i + bits.TrailingZeros64(seen)
				visit(v.text[v.ends[number]:v.ends[number+1]], group)
			}
		}
	}
	v.freeMarks()
	v.text, v.ends = v.text[:0], v.ends[:1]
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
	memory.Free(v.budget, v.text)
	memory.Free(v.budget, v.ends)
}
