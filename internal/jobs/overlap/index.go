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
	full window // the run of an item that is long enough
	core window // a part of that, which neighbouring runs share

	slots     []uint32 // a run plus 1, below some bits of its hash
	placeMask uint32
	cores     filter
	endings   filter // the last two words, the last three, and so on, of the short runs
	isAlone   []bool // by word: it is a short run. The last stands for the foreign ones
	isLength  []bool // of a short run; the last is true
}

// longestCore is enough words that texts seldom share them by chance.
const longestCore = 8

func newIndex(p *portion, ngram, minWords int) *index {
	x := &index{
		portion: p, full: newWindow(ngram), core: newWindow(min(ngram, ngram/2+2, longestCore)),
		placeMask: 1<<bits.Len(uint(len(p.words))) - 1,
	}
	var allRuns, cores, shortWords int
	for item := range p.items {
		if start, end := p.bounds(item); end-start >= ngram {
			allRuns, cores = allRuns+end-start-ngram+1, cores+end-start-x.core.length+1
		} else {
			allRuns, shortWords = allRuns+1, shortWords+end-start
		}
	}
	x.slots = memory.Alloc[uint32](p.budget, allRuns*3/2+1)
	x.cores, x.endings = newFilter(p.budget, cores), newFilter(p.budget, shortWords)
	x.isAlone = memory.Alloc[bool](p.budget, p.lexicon.Len()+1)
	x.owners = newOwners(p.budget, len(p.words))
	for item := range p.items {
		start, end := p.bounds(item)
		x.owners.begin(uint32(item), end-start >= minWords)
		if end-start >= ngram {
			x.addCores(start, end)
			x.addFull(item, start, end)
		} else if end > start {
			x.addShort(item, start, end)
		}
	}
	x.finish(len(p.items))
	return x
}

// addBatch is how many slots are fetched at once.
const addBatch = 64

func (x *index) addCores(start, end int) {
	var room [addBatch]uint64
	for ; start+x.core.length <= end; start += addBatch {
		for _, hash := range x.core.hashAll(room[:], x.words[start:min(end, start+addBatch+x.core.length-1)]) {
			x.cores.add(hash)
		}
	}
}

func (x *index) addFull(item, start, end int) {
	var room [addBatch]uint64
	var slots [addBatch]uint32
	for ; start+x.full.length <= end; start += addBatch {
		hashes := x.full.hashAll(room[:], x.words[start:min(end, start+addBatch+x.full.length-1)])
		x.prefetch(hashes, slots[:])
		for i, hash := range hashes {
			x.addRun(item, start+i, x.full.length, hash)
		}
	}
}

func (x *index) prefetch(hashes []uint64, slots []uint32) {
	for i, hash := range hashes {
		slots[i] = uint32(scale(hash, len(x.slots)))
	}
	runs.PrefetchItems(x.slots, slots[:len(hashes)])
}

func (x *index) addShort(item, start, end int) {
	for len(x.isLength) <= end-start {
		x.isLength = append(x.isLength, false)
	}
	x.isLength[end-start] = true
	if end-start == 1 {
		x.isAlone[x.words[start]] = true
	}
	hash, ending := uint64(0), newWindow(0)
	for _, word := range slices.Backward(x.words[start:end]) {
		ending = ending.longer()
		if hash += weight(word) * ending.oldest; ending.length > 1 {
			x.endings.add(hash)
		}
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
		(len(words) == x.full.length || own[len(words)] == numbers.Break)
}

func (x *index) close() {
	memory.Free(x.portion.budget, x.slots)
	memory.Free(x.portion.budget, x.cores)
	memory.Free(x.portion.budget, x.endings)
	memory.Free(x.portion.budget, x.isAlone)
	x.owners.close()
}
