package cooccur

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// vocabularyBytesPerWord is what a rank holds for each word besides its letters:
// an entry, two slots and the two marginals.
const vocabularyBytesPerWord = 16 + 2*4 + 2*8

// A vocabulary numbers words from 0. Once indexed, all threads may read it.
type vocabulary struct {
	budget *memory.Budget
	limit  memory.Size // --memory

	text      []byte
	entries   []entry
	hasBreaks bool // some word holds a tab or line end

	// slots is a half-full hash table of ids plus one. The bits that idMask leaves
	// hold some of the hash, which spares most comparisons.
	slots  []uint32
	idMask uint32
}

type entry struct {
	start, length uint32 // in text
	count         uint64 // 0 if the word is taken out of the text
}

func newVocabulary(budget *memory.Budget, limit memory.Size) *vocabulary {
	return &vocabulary{budget: budget, limit: limit}
}

func (v *vocabulary) close() {
	memory.Free(v.budget, v.text)
	memory.Free(v.budget, v.entries)
	memory.Free(v.budget, v.slots)
}

func (v *vocabulary) size() int { return len(v.entries) }

func (v *vocabulary) word(id uint32) []byte { return v.spelling(v.entries[id]) }

func (v *vocabulary) spelling(e entry) []byte { return v.text[e.start : e.start+e.length] }

// add gives a word the next id, while the vocabulary fits half of the budget.
func (v *vocabulary) add(word []byte, count uint64) error {
	size := int64(len(v.text)+len(word)) + int64(v.size()+1)*vocabularyBytesPerWord
	if size > min(v.budget.Limit()/2, math.MaxUint32) {
		advice := "keep fewer with --min-count or --max-vocab"
		if size <= math.MaxUint32 {
			advice += ", or raise --memory"
		}
		return fmt.Errorf("the vocabulary has more than the %d words that fit --memory %s; %s", v.size(), v.limit, advice)
	}
	v.entries = memory.Append(v.budget, v.entries, entry{uint32(len(v.text)), uint32(len(word)), count})
	v.text = memory.Append(v.budget, v.text, word...)
	return nil
}

func (v *vocabulary) byWord(a, b entry) int { return bytes.Compare(v.spelling(a), v.spelling(b)) }

func (v *vocabulary) byCount(a, b entry) int {
	return cmp.Or(cmp.Compare(b.count, a.count), v.byWord(a, b))
}

// byArrival is the order in which the words were added.
func byArrival(a, b entry) int { return cmp.Compare(a.start, b.start) }

// sort changes the ids, so index must follow.
func (v *vocabulary) sort(order func(a, b entry) int) { slices.SortFunc(v.entries, order) }

// index prepares find, and gives back spare room. It returns a word that was
// added twice, or nil.
func (v *vocabulary) index() (repeated []byte) {
	v.text, v.entries = memory.Resize(v.budget, v.text, len(v.text)), memory.Resize(v.budget, v.entries, v.size())
	memory.Free(v.budget, v.slots)
	v.slots = memory.Alloc[uint32](v.budget, 2*v.size()+1)
	v.hasBreaks = bytes.ContainsAny(v.text, "\t\r\n")
	v.idMask = 1<<bits.Len(uint(v.size())) - 1
	for id, e := range v.entries {
		slot, tag := v.slot(v.spelling(e))
		if *slot != 0 {
			return v.spelling(e)
		}
		*slot = tag | uint32(id+1)
	}
	return nil
}

// slot returns the slot that holds a word, or the empty one that would.
func (v *vocabulary) slot(word []byte) (slot *uint32, tag uint32) {
	hash := xxh3.Hash(word)
	tag = uint32(hash) &^ v.idMask
	for at := int(hash >> 32 * uint64(len(v.slots)) >> 32); ; at++ {
		if at == len(v.slots) {
			at = 0
		}
		slot = &v.slots[at]
		if *slot == 0 || *slot&^v.idMask == tag && bytes.Equal(v.word(*slot&v.idMask-1), word) {
			return slot, tag
		}
	}
}

func (v *vocabulary) find(word []byte) (id uint32, found bool) {
	slot, _ := v.slot(word)
	return *slot&v.idMask - 1, *slot != 0
}

// kept is find for the words that stay in the text.
func (v *vocabulary) kept(word []byte) (id uint32, kept bool) {
	id, found := v.find(word)
	return id, found && v.entries[id].count > 0
}

// keptWords yields the words that stay in the text, with their ids.
func (v *vocabulary) keptWords(yield func(word []byte, id uint32) bool) {
	for id, e := range v.entries {
		if e.count > 0 && !yield(v.spelling(e), uint32(id)) {
			return
		}
	}
}
