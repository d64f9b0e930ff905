package overlap

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// What a portion takes, with its index and the owners of its runs.
const (
	bytesPerWord = 20
	bytesPerItem = 96
	// portionPercent of a rank's budget may go to it. The threads share the rest.
	portionPercent = 75
	// largestPortion keeps the places of words within 32 bits, and the lexicon within its limit.
	largestPortion = 4 << 30
)

// portion is as many items of the test set as memory holds. It is the same on every rank.
type portion struct {
	budget  *memory.Budget
	limit   int64
	lexicon *numbers.Lexicon
	letters int64 // in the lexicon

	words  []uint32 // of one item after another, with a numbers.Break after each
	names  []byte
	items  []item
	before int  // the items of the earlier portions
	isFull bool // and so more items follow
	digest xxh3.Hasher
}

type item struct {
	start, name uint32 // in words and names
	runs        uint32 // that are distinct
}

// loadPortion leaves out so many items at the start. The portion must be closed, also after an error.
func loadPortion(job *engine.Job, testSet *engine.Dataset, before int) (p *portion, err error) {
	p = &portion{budget: job.Memory(), before: before, lexicon: numbers.NewLexicon(job.Memory(), numbers.LargestLexicon)}
	own := min(job.Memory().Limit()/100*portionPercent, largestPortion)
	if p.limit, err = cluster.Decide(job.Context(), job.Comm(), own, slices.Min[[]int64]); err != nil {
		return p, err
	}
	seen := 0
	err = testSet.Broadcast(nil, func(key, value []byte) error {
		if isName(key) {
			seen++
		}
		if seen <= before || p.isFull {
			return nil
		}
		if isName(key) {
			p.begin(value)
		} else {
			p.add(value)
		}
		if p.size() <= p.limit {
			return nil
		}
		if len(p.items) == 1 {
			return fmt.Errorf("the item %s alone is more than --memory %v holds; give about 100 bytes for each "+
				"of its words, or make the test set of shorter records, such as a line of JSON Lines for each item", p.names, job.MemoryLimit())
		}
		p.giveUpLast()
		return nil
	})
	if !p.isFull && len(p.items) > 0 {
		p.words = memory.Append(p.budget, p.words, numbers.Break)
	}
	p.words = memory.Resize(p.budget, p.words, max(len(p.words), 1))
	return p, err
}

func (p *portion) begin(name []byte) {
	if len(p.items) > 0 {
		p.words = memory.Append(p.budget, p.words, numbers.Break)
	}
	p.items = memory.Append(p.budget, p.items, item{start: uint32(len(p.words)), name: uint32(len(p.names))})
	p.names = memory.Append(p.budget, p.names, name...)
	_, _ = fmt.Fprintf(&p.digest, "\x00%q", name)
}

func (p *portion) add(piece []byte) {
	_, _ = p.digest.Write(piece)
	for len(piece) > 0 {
		size, width := binary.Uvarint(piece)
		word, known := piece[width:width+int(size)], p.lexicon.Len()
		number, _ := p.lexicon.Number(word)
		if p.lexicon.Len() > known {
			p.letters += int64(size)
		}
		p.words, piece = memory.Append(p.budget, p.words, number), piece[width+len(word):]
	}
}

// giveUpLast leaves the last item to the next portion.
func (p *portion) giveUpLast() {
	last := p.items[len(p.items)-1]
	p.items, p.words, p.names, p.isFull = p.items[:len(p.items)-1], p.words[:last.start], p.names[:last.name], true
}

func (p *portion) size() int64 {
	return int64(len(p.words)*bytesPerWord+len(p.items)*bytesPerItem+2*len(p.names)) +
		numbers.LexiconSize(int64(p.lexicon.Len()), p.letters)
}

// fingerprint covers all that the records of a pass depend on besides the inputs and the flags.
func (p *portion) fingerprint() [3]uint64 {
	return [3]uint64{uint64(p.before), uint64(len(p.items)), p.digest.Sum64()}
}

// bounds returns where an item's words start and end.
func (p *portion) bounds(item int) (start, end int) {
	start, end = int(p.items[item].start), len(p.words)-1
	if item+1 < len(p.items) {
		end = int(p.items[item+1].start) - 1
	}
	return start, end
}

func (p *portion) name(item int) []byte {
	if item+1 < len(p.items) {
		return p.names[p.items[item].name:p.items[item+1].name]
	}
	return p.names[p.items[item].name:]
}

func (p *portion) close() {
	p.lexicon.Close()
	memory.Free(p.budget, p.words)
	memory.Free(p.budget, p.names)
	memory.Free(p.budget, p.items)
}
