package tokens

import (
	"iter"
	"math"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words"
)

// A token's value in an Index is its word's id, or one of these.
const (
	noWord       = math.MaxUint32 + 1
	severalWords = math.MaxUint32 + 2
)

// earlyTokens is how many tokens an Index learns before it stops learning those
// without a kept word. Frequent ones come early, and the many rare ones would
// only swell the table.
const earlyTokens = 16 << 10

// mostPreloaded is the size above which a vocabulary is mostly words that one
// thread never meets.
const mostPreloaded = 500_000

// Index turns text into the ids of its words, for one thread. It remembers the
// id of each token while the budget allows.
type Index struct {
	rule    *words.Rule
	scanner *words.Scanner
	id      func(word []byte) (id uint32, kept bool)
	cutter  *cutter
	known   table
	// preloaded says that known holds every kept word that is its own token.
	preloaded bool
}

// NewIndex returns an Index that asks id about new words; it must always give
// the same answer for a word.
func NewIndex(rule *words.Rule, budget *memory.Budget, id func(word []byte) (id uint32, kept bool)) *Index {
	return &Index{rule: rule, scanner: rule.NewScanner(), id: id, cutter: newCutter(rule), known: newTable(budget, fewestSlots)}
}

// Preload tells a new Index all the kept words, of which there are at most count.
// It takes them if they are few enough, and then need not ask about most tokens.
func (x *Index) Preload(count int, kept iter.Seq2[[]byte, uint32]) {
	if count > mostPreloaded || !canCut(x.rule, nil) || !x.known.reserve(count) {
		return
	}
	var key slot
	for word, id := range kept {
		if !fitsSlot(word) || x.rule.Stops(word) {
			continue
		}
		if key.setToken(word); x.cutter.wordSize(&key) > 0 {
			key.value = hash(&key)
			x.known.add(&key, uint64(id))
		}
	}
	x.preloaded = true
}

// Break stands among ids for a place that the caller marked.
const Break = math.MaxUint32

// Append appends the ids of the kept words of UTF-8 text, which starts and ends
// at a cut, and a Break for each of the rising offsets in breaks, which must
// be those of line ends. Many lines in one call are faster than a call for each.
func (x *Index) Append(ids []uint32, text []byte, breaks []int) []uint32 {
	if !canCut(x.rule, text) {
		start := 0
		for _, end := range breaks {
			ids, start = append(x.appendSlowly(ids, text[start:end]), Break), end
		}
		return x.appendSlowly(ids, text[start:])
	}
	for rest := text; len(rest) > 0; {
		offset := len(text) - len(rest)
		rest = x.cutter.cut(rest)
		keys := x.cutter.batch()
		if !x.known.makeRoom(len(keys)) {
			x.known.drain(func(*slot) {})
			x.preloaded = false
		}
		x.known.prefetch(keys[:min(prefetchStep, len(keys))])
		for i := range keys {
			if next := i + prefetchStep; i%prefetchStep == 0 && next < len(keys) {
				x.known.prefetch(keys[next:min(next+prefetchStep, len(keys))])
			}
			for len(breaks) > 0 && breaks[0] < offset+int(x.cutter.starts[i]) {
				ids, breaks = append(ids, Break), breaks[1:]
			}
			if keys[i].key[0] == longToken {
				ids = x.appendSlowly(ids, x.cutter.tokenAt(i))
			} else if s := &x.known.slots[x.known.find(&keys[i])]; s.isEmpty() {
				ids = x.learn(ids, &keys[i])
			} else if s.value < noWord {
				ids = append(ids, uint32(s.value))
			} else if s.value == severalWords {
				ids = x.appendSlowly(ids, s.token())
			}
		}
	}
	for range breaks {
		ids = append(ids, Break)
	}
	return ids
}

func (x *Index) learn(ids []uint32, key *slot) []uint32 {
	if x.preloaded && x.cutter.wordSize(key) > 0 {
		return ids
	}
	before := len(ids)
	ids = x.appendSlowly(ids, key.token())
	switch len(ids) - before {
	case 0:
		if len(x.known.used) < earlyTokens {
			x.known.add(key, noWord)
		}
	case 1:
		x.known.add(key, uint64(ids[before]))
	default:
		x.known.add(key, severalWords)
	}
	return ids
}

func (x *Index) appendSlowly(ids []uint32, text []byte) []uint32 {
	for word := range x.scanner.Words(text) {
		if id, kept := x.id(word); kept {
			ids = append(ids, id)
		}
	}
	return ids
}

// Close frees the table.
func (x *Index) Close() { x.known.free() }
