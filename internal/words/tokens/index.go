package tokens

import (
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words"
)

// meaning is what an Index knows about a token. The assembly reads its upper half
// as the number of ids to keep, which is why a token's one id is in the lower.
type meaning = uint64

const (
	noWord  meaning = 0
	oneWord meaning = 1 << 32
	// Above oneWord, the upper half counts ids and the lower is their place in Index.several.

	// unremembered is for a token whose words are found each time, as a warning counts them.
	unremembered meaning = math.MaxUint64
)

// earlyTokens is how many tokens a preloaded Index learns before it stops learning
// those without a kept word. Frequent ones come early, and the many rare ones would
// only swell the table.
const earlyTokens = 16 << 10

// mostPreloaded is the size above which a vocabulary is mostly words that one
// thread never meets.
const mostPreloaded = 500_000

// Break stands among ids for a place that the caller marked.
const Break = math.MaxUint32

// Index turns text into the ids of its words, for one thread. It folds a token only
// when it is new, and remembers it while the budget allows.
type Index struct {
	rule    *words.Rule
	scanner *words.Scanner
	id      func(word []byte) (id uint32, kept bool)
	cutter  *cutter

	known     table
	knownLong longTable
	several   []uint32 // the ids of the tokens that hold more than one word
	// preloaded says that known holds every kept word that is its own token.
	preloaded bool

	// EndsPhrases, under a rule without tokens, adds a Break wherever anything but white
	// space stands between two words, a stop word too.
	EndsPhrases bool
}

// NewIndex returns an Index that asks id about new words. Until Forget, that must
// always give the same answer for a word, and never Break.
func NewIndex(rule *words.Rule, budget *memory.Budget, id func(word []byte) (id uint32, kept bool)) *Index {
	return &Index{
		rule: rule, scanner: rule.NewScanner(), id: id, cutter: newCutter(rule),
		known: newTable(budget, fewestSlots), knownLong: newLongTable(budget, fewestLongSlots),
	}
}

// Preload tells a new Index all the kept words, of which there are at most count.
// It takes them if they are few enough, and then need not ask about most tokens.
func (x *Index) Preload(count int, kept iter.Seq2[[]byte, uint32]) {
	if count > mostPreloaded || !hasTokens(x.rule) || x.rule.Stems() || !x.known.reserve(count) {
		return
	}
	var key slot
	for word, id := range kept {
		if !fitsSlot(word) || x.rule.Stops(word) {
			continue
		}
		key.setToken(word)
		if x.cutter.wordSize(&key) > 0 {
			key.value = hash(&key)
			x.known.add(&key, oneWord|meaning(id))
		}
	}
	x.preloaded = true
}

// Append appends the ids of the kept words of UTF-8 text, which starts and ends
// at a cut, and a Break for each of the rising offsets in breaks, which must
// be those of line ends. Many lines in one call are faster than a call for each.
func (x *Index) Append(ids []uint32, text []byte, breaks []int) []uint32 {
	x.scanner.Survey(text)
	if !canCut(x.rule, text) {
		start := 0
		for _, end := range breaks {
			ids = append(x.appendUncut(ids, text[start:end]), Break)
			start = end
		}
		return x.appendUncut(ids, text[start:])
	}
	for rest := text; len(rest) > 0; {
		offset := len(text) - len(rest)
		rest = x.cutter.cut(rest)
		keys := x.cutter.batch()
		x.makeRoom(len(keys))
		x.known.prefetch(keys[:min(lookAhead, len(keys))])
		done, starts := 0, x.cutter.starts[:len(keys)]
		for ; len(breaks) > 0 && breaks[0] < len(text)-len(rest); breaks = breaks[1:] {
			next := done + sort.Search(len(keys)-done, func(i int) bool { return int(starts[done+i]) > breaks[0]-offset })
			ids = append(x.appendKeys(ids, done, next), Break)
			done = next
		}
		ids = x.appendKeys(ids, done, len(keys))
	}
	return ids
}

// appendKeys appends the ids for a range of the cutter's batch.
func (x *Index) appendKeys(ids []uint32, from, to int) []uint32 {
	keys := x.cutter.batch()
	for from < to {
		if useVectors {
			ids = slices.Grow(ids, to-from)
			done, kept := lookUpKeys(&x.known.slots[0], x.known.mask(), &keys[from], to-from, &ids[:cap(ids)][len(ids)])
			ids, from = ids[:len(ids)+kept], from+done
			if from == to {
				break
			}
		}
		if key := &keys[from]; key.key[0] == longToken {
			ids = x.appendLong(ids, x.cutter.tokenAt(from))
		} else {
			ids = x.appendShort(ids, key)
		}
		from++
	}
	return ids
}

func (x *Index) makeRoom(keys int) {
	if !x.known.reserve(len(x.known.used)+keys) || len(x.several) > 2*len(x.known.slots) {
		x.Forget()
	}
}

// appendUncut takes text that no cutter serves. Under a rule without tokens, each
// word as it is written is remembered as one.
func (x *Index) appendUncut(ids []uint32, text []byte) []uint32 {
	if hasTokens(x.rule) {
		return x.appendSlowly(ids, text)
	}
	gap, key := 0, new(slot)
	endPhrase := func(at int) {
		if x.EndsPhrases && words.HasVisible(text[gap:at]) {
			ids = append(ids, Break)
		}
	}
	x.rule.Spans(text, func(start, end int) bool {
		endPhrase(start)
		gap = end
		if written := text[start:end]; fitsSlot(written) {
			key.setToken(written)
			key.value = hash(key)
			x.makeRoom(1)
			ids = x.appendShort(ids, key)
		} else {
			ids = x.appendLong(ids, written)
		}
		return true
	})
	endPhrase(len(text))
	return ids
}

func (x *Index) appendShort(ids []uint32, key *slot) []uint32 {
	s := &x.known.slots[x.known.find(key)]
	if s.isEmpty() {
		return x.appendNew(ids, key)
	}
	return x.appendKnown(ids, s.token(), s.value)
}

func (x *Index) appendKnown(ids []uint32, token []byte, m meaning) []uint32 {
	switch count := m >> 32; {
	case m == unremembered:
		return x.appendSlowly(ids, token)
	case count == 1:
		return append(ids, uint32(m))
	default:
		return append(ids, x.several[uint32(m):][:count]...)
	}
}

func (x *Index) appendNew(ids []uint32, key *slot) []uint32 {
	m := noWord
	if size := x.cutter.wordSize(key); size == 0 || x.EndsPhrases {
		ids, m = x.learn(ids, key.token())
	} else if x.preloaded {
		return ids
	} else if word := key.key[:size]; !x.rule.Stops(word) {
		if id, kept := x.id(word); kept {
			ids, m = append(ids, id), oneWord|meaning(id)
		}
	}
	if m != noWord || !x.preloaded || len(x.known.used) < earlyTokens {
		x.known.add(key, m)
	}
	return ids
}

func (x *Index) appendLong(ids []uint32, token []byte) []uint32 {
	if len(token) > longestKept {
		return x.appendSlowly(ids, token)
	}
	held := len(x.knownLong.used)
	m := x.knownLong.value(token)
	if m == nil {
		if !x.knownLong.grow() {
			x.knownLong.drain(func([]byte, uint64) {})
		}
		return x.appendLong(ids, token)
	}
	if len(x.knownLong.used) == held {
		return x.appendKnown(ids, token, *m)
	}
	ids, *m = x.learn(ids, token)
	return ids
}

// learn appends the ids of a new token, and returns what to remember of it.
func (x *Index) learn(ids []uint32, token []byte) ([]uint32, meaning) {
	before, noticed := len(ids), x.scanner.Noticed()
	ids = x.appendSlowly(ids, token)
	switch found := ids[before:]; {
	case x.scanner.Noticed() != noticed:
		return ids, unremembered
	case len(found) == 0:
		return ids, noWord
	case len(found) == 1:
		return ids, oneWord | meaning(found[0])
	default:
		x.several = append(x.several, found...)
		return ids, meaning(len(found))<<32 | meaning(len(x.several)-len(found))
	}
}

// appendSlowly takes any text under a rule with tokens, and one word under the others.
func (x *Index) appendSlowly(ids []uint32, text []byte) []uint32 {
	if hasTokens(x.rule) {
		for word := range x.scanner.Words(text) {
			ids = x.appendWord(ids, word)
		}
	} else if word := x.scanner.Accept(text, 1); len(word) > 0 {
		ids = x.appendWord(ids, word)
	} else if x.EndsPhrases {
		ids = append(ids, Break)
	}
	return ids
}

func (x *Index) appendWord(ids []uint32, word []byte) []uint32 {
	if id, kept := x.id(word); kept {
		return append(ids, id)
	}
	return ids
}

// Forget drops all that the Index has learnt, so that words may get other ids.
func (x *Index) Forget() {
	x.known.drain(func(*slot) {})
	x.knownLong.drain(func([]byte, uint64) {})
	x.several, x.preloaded = x.several[:0], false
}

// Report hands over the warnings about the text so far.
func (x *Index) Report(to words.Reporter) { x.scanner.Report(to) }

// Close frees the tables.
func (x *Index) Close() {
	x.known.free()
	x.knownLong.free()
}
