package overlap

import (
	"math/bits"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// index finds the runs of a portion. A run is known by the first place in the portion's
// words at which it starts. Once the index is made, all threads may use it at once.
type index struct {
	*portion
	owners
	ngram  int
	oldest uint64 // the factor in a full run's hash of its first word

	slots     []uint32 // a run plus 1, below some bits of its hash
	placeMask uint32
	full      filter // of the runs of ngram words
	endings   filter // of the last word, the last two words, and so on, of the shorter ones
	isLength  []bool // of a shorter run; the last is true
}

func newIndex(p *portion, ngram, minWords int) *index {
	x := &index{portion: p, ngram: ngram, oldest: 1, placeMask: 1<<bits.Len(uint(len(p.words))) - 1}
	for range ngram {
		x.oldest *= multiplier
	}
	var fullRuns, shortRuns, shortWords int
	for item := range p.items {
		if start, end := p.bounds(item); end-start >= ngram {
			fullRuns += end - start - ngram + 1
		} else {
			shortRuns, shortWords = shortRuns+1, shortWords+end-start
		}
	}
	x.slots = memory.Alloc[uint32](p.budget, (fullRuns+shortRuns)*3/2+1)
	x.full, x.endings = newFilter(p.budget, fullRuns), newFilter(p.budget, shortWords)
	x.owners = newOwners(p.budget, len(p.words))
	for item := range p.items {
		start, end := p.bounds(item)
		x.owners.begin(uint32(item), end-start >= minWords)
		if end-start >= ngram {
			x.addFull(item, start, end)
		} else if end > start {
			x.addShort(item, start, end)
		}
	}
	x.owners.finish(len(p.items))
	return x
}

// hashAll appends the hash of each full run of some words.
func (x *index) hashAll(hashes []uint64, words []uint32) []uint64 {
	hash := hashOf(words[:x.ngram-1])
	for i, word := range words[x.ngram-1:] {
		hash = (hash + weight(word)) * multiplier
		hashes = append(hashes, hash)
		hash -= weight(words[i]) * x.oldest
	}
	return hashes
}

func (x *index) addFull(item, start, end int) {
	const batch = 64
	var room [batch]uint64
	var cells, slots [batch]uint32
	for ; start+x.ngram <= end; start += batch {
		hashes := x.hashAll(room[:0], x.words[start:min(end, start+batch+x.ngram-1)])
		for i, hash := range hashes {
			cells[i], slots[i] = uint32(scale(hash, len(x.full))), uint32(scale(hash, len(x.slots)))
		}
		runs.PrefetchItems(x.full, cells[:len(hashes)])
		runs.PrefetchItems(x.slots, slots[:len(hashes)])
		for i, hash := range hashes {
			x.full.add(hash)
			x.addRun(item, start+i, x.ngram, hash)
		}
	}
}

func (x *index) addShort(item, start, end int) {
	for len(x.isLength) <= end-start {
		x.isLength = append(x.isLength, false)
	}
	x.isLength[end-start] = true
	hash, factor := uint64(0), uint64(1)
	for _, word := range slices.Backward(x.words[start:end]) {
		factor *= multiplier
		hash += weight(word) * factor
		x.endings.add(hash)
	}
	x.addRun(item, start, end-start, hash)
}

func (x *index) addRun(item, start, length int, hash uint64) {
	slot := x.slot(x.words[start:start+length], hash)
	if *slot == 0 {
		*slot = uint32(hash)&^x.placeMask | uint32(start+1)
	}
	if x.owners.add(*slot&x.placeMask - 1) {
		x.items[item].runs++
	}
}

// find returns the run that has these words, whatever else has their hash.
func (x *index) find(words []uint32, hash uint64) (run uint32, found bool) {
	slot := *x.slot(words, hash)
	return slot&x.placeMask - 1, slot != 0
}

// slot returns the slot that holds a run, or the empty one that would.
func (x *index) slot(words []uint32, hash uint64) *uint32 {
	for at := scale(hash, len(x.slots)); ; at++ {
		if at == len(x.slots) {
			at = 0
		}
		slot := &x.slots[at]
		if *slot == 0 || (*slot^uint32(hash))&^x.placeMask == 0 && x.isRun(*slot&x.placeMask-1, words) {
			return slot
		}
	}
}

func (x *index) isRun(run uint32, words []uint32) bool {
	own := x.words[run:]
	return len(own) > len(words) && slices.Equal(own[:len(words)], words) &&
		(len(words) == x.ngram || own[len(words)] == numbers.Break)
}

func (x *index) close() {
	memory.Free(x.portion.budget, x.slots)
	memory.Free(x.portion.budget, x.full)
	memory.Free(x.portion.budget, x.endings)
	x.owners.close()
}
