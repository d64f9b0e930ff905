package numbers

import (
	"bytes"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// LargestLexicon is the most memory that a lexicon can use.
const LargestLexicon = math.MaxInt32

// LexiconSize returns the memory that words of so many bytes in all may take.
func LexiconSize(words, letters int64) int64 {
	const bytesPerWord = 2*(4+4) + 4*8 // when all has just grown
	return 2*letters + words*bytesPerWord
}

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
	l := &Lexicon{budget: budget, limit: min(limit, LargestLexicon), slots: memory.Alloc[uint64](budget, 1<<10)}
	l.ends = memory.Append(budget, l.ends, 0)
	return l
}

// Number returns a word's number, and true, as a Scanner wants it.
func (l *Lexicon) Number(word []byte) (number uint32, kept bool) {
	hash := Hash(word)
	slot := l.slot(word, hash)
	if *slot != 0 {
		return uint32(*slot) - 1, true
	}
	l.text = memory.Append(l.budget, l.text, word...)
	l.ends = memory.Append(l.budget, l.ends, uint32(len(l.text)))
	l.hashes = memory.Append(l.budget, l.hashes, hash)
	*slot = uint64(hash)<<32 | uint64(l.Len())
	if 2*l.Len() > len(l.slots) {
		l.grow()
	}
	return uint32(l.Len() - 1), true
}

// Find returns the number of a word that has one. All threads may call it at once.
func (l *Lexicon) Find(word []byte) (number uint32, found bool) {
	slot := *l.slot(word, Hash(word))
	return uint32(slot) - 1, slot != 0
}

// slot returns the slot that holds a word, or the empty one that would.
func (l *Lexicon) slot(word []byte, hash uint32) *uint64 {
	for at := hash; ; at++ {
		slot := &l.slots[at&uint32(len(l.slots)-1)]
		if *slot == 0 || uint32(*slot>>32) == hash && bytes.Equal(l.Word(uint32(*slot)-1), word) {
			return slot
		}
	}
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
func (l *Lexicon) IsFull() bool { return LexiconSize(int64(l.Len()), int64(len(l.text))) > l.limit }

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
