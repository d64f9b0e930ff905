package numbers

import (
	"bytes"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// lexiconBytesPerWord is what a word costs besides its letters, when all has just grown.
const lexiconBytesPerWord = 2*(4+4) + 4*8

// Hash is the same for a word on every thread, rank and kind of processor, and is
// never Break. Checkpoints of pruned counts depend on it.
func Hash(word []byte) uint32 { return uint32(xxh3.Hash(word) >> 33) }

// Lexicon numbers words from 0 as they come, for one thread. Numbers that are local
// to a thread need no first pass; when the lexicon is full, its user starts afresh.
type Lexicon struct {
	budget *memory.Budget
	limit  int64

	text   []byte
	ends   []uint32 // in text, after a first 0
	hashes []uint32
	slots  []uint64 // a word's hash above its number plus 1
}

// NewLexicon returns a lexicon that is full when it takes about limit bytes of the budget.
func NewLexicon(budget *memory.Budget, limit int64) *Lexicon {
	l := &Lexicon{budget: budget, limit: min(limit, math.MaxInt32), slots: memory.Alloc[uint64](budget, 1<<10)}
	l.ends = memory.Append(budget, l.ends, 0)
	return l
}

// Number returns a word's number, and true, as a Scanner wants it.
func (l *Lexicon) Number(word []byte) (number uint32, kept bool) {
	hash, mask := Hash(word), uint32(len(l.slots)-1)
	at := hash & mask
	for ; l.slots[at] != 0; at = (at + 1) & mask {
		if slot := l.slots[at]; uint32(slot>>32) == hash && bytes.Equal(l.Word(uint32(slot)-1), word) {
			return uint32(slot) - 1, true
		}
	}
	l.text = memory.Append(l.budget, l.text, word...)
	l.ends = memory.Append(l.budget, l.ends, uint32(len(l.text)))
	l.hashes = memory.Append(l.budget, l.hashes, hash)
	l.slots[at] = uint64(hash)<<32 | uint64(l.Len())
	if 2*l.Len() > len(l.slots) {
		l.grow()
	}
	return uint32(l.Len() - 1), true
}

func (l *Lexicon) grow() {
	slots := memory.Alloc[uint64](l.budget, 2*len(l.slots))
	mask := uint64(len(slots) - 1)
	for _, slot := range l.slots {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
	memory.Free(l.budget, l.slots)
	l.slots = slots
}

// Len returns how many words have a number.
func (l *Lexicon) Len() int { return len(l.hashes) }

// Word returns the word with a number. It is valid until the next new word.
func (l *Lexicon) Word(number uint32) []byte { return l.text[l.ends[number]:l.ends[number+1]] }

// Hashes returns the Hash of each word, by number.
func (l *Lexicon) Hashes() []uint32 { return l.hashes }

// IsFull reports whether it is time to Clear. Until then the lexicon goes on growing.
func (l *Lexicon) IsFull() bool { return int64(2*len(l.text)+l.Len()*lexiconBytesPerWord) > l.limit }

// Clear forgets every word.
func (l *Lexicon) Clear() {
	l.text, l.ends, l.hashes = l.text[:0], l.ends[:1], l.hashes[:0]
	clear(l.slots)
}

// Close frees the lexicon.
func (l *Lexicon) Close() {
	memory.Free(l.budget, l.text)
	memory.Free(l.budget, l.ends)
	memory.Free(l.budget, l.hashes)
	memory.Free(l.budget, l.slots)
}
