package phrase

import (
	"math/bits"
	"strings"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// A term is what an edge of the trie asks of a word: a plain word's number from 1, or these.
const (
	otherWord = 0 // is on no edge
	firstGlob = 1 << 31
	anyWord   = firstGlob - 1
)

// step is where an edge leads.
type step struct {
	node   uint32 // from 1; the root is 0
	phrase uint32 // the number plus 1 of the last added phrase that ends here, under hasWildEdges
}

const hasWildEdges = 1 << 31

type edge struct {
	key uint64 // see edgeKey
	step
}

func edgeKey(node, term uint32) uint64 { return uint64(node)<<32 | uint64(term) }

func hashOf(key uint64) uint64 { return key * 0x9E3779B97F4A7C15 }

// filterBits is the logarithm of the filter's bits for each slot of the edges.
const filterBits = 3

// Set is a trie of phrases, which are numbered from 0 as they are added. Once they all
// are, threads may share it.
type Set struct {
	budget *memory.Budget
	words  *numbers.Lexicon
	globs  globs

	root  step
	first []step // the root's edges for plain words, by term; the last is for no term
	edges []edge // all others, by linear probing
	shift uint8  // from a hash to its bit in filter
	// filter has a bit for each edge. It stays in the cache, and spares most words the table.
	filter []uint64
	nodes  uint32

	lengths  []uint32
	twins    []uint32 // of each phrase, the number plus 1 of the one before it with the same words
	hasTwins bool
	charged  int64
}

// NewSet returns an empty set, which draws on the budget even past its limit. It must be closed.
func NewSet(budget *memory.Budget) *Set {
	s := &Set{budget: budget, words: numbers.NewLexicon(budget, numbers.LargestLexicon)}
	s.first = memory.Append(budget, s.first, step{}, step{})
	s.resize(1 << 10)
	return s
}

// Add gives a phrase the next number, even if the set has its like.
func (s *Set) Add(p Phrase) {
	terms := make([]uint32, len(p.terms))
	for i, text := range p.terms {
		terms[i] = s.term(text)
	}
	for 2*(int(s.nodes)+len(terms)) > len(s.edges) {
		s.resize(2 * len(s.edges))
	}
	at := &s.root
	for _, term := range terms {
		at = s.extend(at, term)
	}
	twin := at.phrase &^ hasWildEdges
	s.twins, s.hasTwins = memory.Append(s.budget, s.twins, twin), s.hasTwins || twin != 0
	s.lengths = memory.Append(s.budget, s.lengths, uint32(len(terms)))
	at.phrase = at.phrase&hasWildEdges | uint32(s.Len())
}

// Len returns the number of phrases.
func (s *Set) Len() int { return len(s.lengths) }

// Words returns how many words a phrase has.
func (s *Set) Words(phrase uint32) int { return int(s.lengths[phrase]) }

func (s *Set) term(text string) uint32 {
	const bytesPerGlob = 400 // on the Go heap, with the collector's slack
	switch {
	case !strings.Contains(text, wildcard):
		number, _ := s.words.Number([]byte(text))
		if s.words.Len()+2 > len(s.first) {
			s.first = memory.Append(s.budget, s.first, step{})
		}
		return number + 1
	case strings.Trim(text, wildcard) == "":
		return anyWord
	}
	known := len(s.globs.all)
	number := s.globs.number(text)
	size := int64(len(s.globs.all)-known) * bytesPerGlob
	s.budget.Charge(size)
	s.charged += size
	return firstGlob + number
}

// extend follows an edge, which it makes if need be.
func (s *Set) extend(from *step, term uint32) (to *step) {
	if term >= anyWord {
		from.phrase |= hasWildEdges
	}
	if from == &s.root && term < anyWord {
		to = &s.first[term]
	} else {
		to = s.insert(edgeKey(from.node, term))
	}
	if to.node == 0 {
		s.nodes++
		to.node = s.nodes
	}
	return to
}

func (s *Set) insert(key uint64) *step {
	bit := hashOf(key) >> s.shift
	s.filter[bit/64] |= 1 << (bit % 64)
	e := s.slot(key)
	e.key = key
	return &e.step
}

// slot returns the edge with a key, or the empty one that would have it.
func (s *Set) slot(key uint64) *edge {
	for at := hashOf(key) >> (s.shift & 63) >> filterBits; ; at++ {
		if e := &s.edges[at&uint64(len(s.edges)-1)]; e.key == key || e.key == 0 {
			return e
		}
	}
}

func (s *Set) resize(slots int) {
	old := s.edges
	memory.Free(s.budget, s.filter)
	s.edges, s.filter = memory.Alloc[edge](s.budget, slots), memory.Alloc[uint64](s.budget, slots<<filterBits/64)
	s.shift = uint8(64 - bits.TrailingZeros(uint(slots)) - filterBits)
	for _, e := range old {
		if e.key != 0 {
			*s.insert(e.key) = e.step
		}
	}
	memory.Free(s.budget, old)
}

// Close frees the set.
func (s *Set) Close() {
	s.words.Close()
	memory.Free(s.budget, s.first)
	memory.Free(s.budget, s.edges)
	memory.Free(s.budget, s.filter)
	memory.Free(s.budget, s.lengths)
	memory.Free(s.budget, s.twins)
	s.budget.Charge(-s.charged)
}
