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
	node   uint32 // from 1, or firstNode and a term; the root is 0
	phrase uint32 // the number plus 1 of the last added phrase that ends here, under hasWildEdges
}

const hasWildEdges = 1 << 31

// firstNode marks the node that a plain word leads to from the root. So the key of an edge
// from there follows from two words alone.
const firstNode = 1 << 31

type edge struct {
	key uint64 // see edgeKey
	step
}

func edgeKey(node, term uint32) uint64 { return uint64(node)<<32 | uint64(term) }

// Set is a trie of phrases, which are numbered from 0 as they are added. Once they all
// are, threads may share it.
type Set struct {
	budget *memory.Budget
	words  *numbers.Lexicon
	globs  globs

	root   step
	first  []step // the root's edges for plain words, by term; the last is for no term
	edges  []edge // all others, by linear probing
	filter filter
	nodes  uint32

	hasTellingStarts bool // some step of first has a phrase, or wild edges

	lengths  []uint32 // in words
	longest  int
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
	for 2*(int(s.nodes)+s.words.Len()+len(terms)) > len(s.edges) {
		s.resize(2 * len(s.edges))
	}
	at := &s.root
	for _, term := range terms {
		at = s.extend(at, term)
	}
	twin := at.phrase &^ hasWildEdges
	s.twins, s.hasTwins = memory.Append(s.budget, s.twins, twin), s.hasTwins || twin != 0
	s.lengths, s.longest = memory.Append(s.budget, s.lengths, uint32(len(terms))), max(s.longest, len(terms))
	at.phrase = at.phrase&hasWildEdges | uint32(s.Len())
	s.hasTellingStarts = s.hasTellingStarts || s.firstStep(terms[0]).phrase != 0
}

func (s *Set) firstStep(term uint32) step { return s.first[min(term, uint32(len(s.first)-1))] }

// plainTerm returns a word's term, which may be otherWord.
func (s *Set) plainTerm(word []byte) uint32 {
	if s.filter.bit(uint64(numbers.Hash(word))) != 0 {
		if number, found := s.words.Find(word); found {
			return number + 1
		}
	}
	return otherWord
}

// Len returns the number of phrases.
func (s *Set) Len() int { return len(s.lengths) }

func (s *Set) term(text string) uint32 {
	const bytesPerGlob = 400 // on the Go heap, with the collector's slack
	switch {
	case !strings.Contains(text, wildcard):
		number, _ := s.words.Number([]byte(text))
		s.filter.add(uint64(s.words.Hashes()[number]))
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
		to.node = firstNode | term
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
	s.filter.add(key)
	e := s.slot(key)
	e.key = key
	return &e.step
}

// home returns the first slot in which an edge may be.
func (s *Set) home(key uint64) uint32 { return uint32(s.filter.place(key) >> filterBits) }

// slot returns the edge with a key, or the empty one that would have it.
func (s *Set) slot(key uint64) *edge {
	for at := s.home(key); ; at++ {
		if e := &s.edges[at&uint32(len(s.edges)-1)]; e.key == key || e.key == 0 {
			return e
		}
	}
}

func (s *Set) resize(slots int) {
	old := s.edges
	memory.Free(s.budget, s.filter.bits)
	s.edges, s.filter.bits = memory.Alloc[edge](s.budget, slots), memory.Alloc[uint64](s.budget, slots<<filterBits/64)
	s.filter.shift = uint8(64 - bits.TrailingZeros(uint(slots)) - filterBits)
	for _, hash := range s.words.Hashes() {
		s.filter.add(uint64(hash))
	}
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
	memory.Free(s.budget, s.filter.bits)
	memory.Free(s.budget, s.lengths)
	memory.Free(s.budget, s.twins)
	s.budget.Charge(-s.charged)
}
