package phrase

import (
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/internal/words/numbers"
)

// Match is one occurrence of a phrase.
type Match struct {
	Phrase uint32
	// End counts the words of the stretch up to the match's last. Its first may lie in an earlier one.
	End uint32
}

// walk is a path through the trie that has come as far as a word.
type walk struct {
	step
	next uint32 // the index of that word
}

// probe is an edge that the filter lets a walk try.
type probe struct{ node, term, next uint32 }

// matcher moves all the walks of a stretch one word on at a time. Loops without
// branches drop most of them, and the cache misses of the others overlap.
type matcher struct {
	classes
	waiting []walk // for the next stretch

	walks, wild []walk
	probes      []probe
	plain       []uint32
	matches     []Match
}

// match returns what ends among some numbers, until the next call. Matches may start there if isOwn.
func (m *matcher) match(words []uint32, isOwn bool) []Match {
	terms := m.plainTerms(words)
	m.matches, m.walks = m.matches[:0], append(m.walks[:0], m.waiting...)
	m.waiting = m.waiting[:0]
	if isOwn {
		m.start(words, terms)
	}
	for len(m.walks) > 0 {
		m.sift(terms)
		m.follow()
		for _, w := range m.wild {
			m.followWild(w, words[w.next])
		}
	}
	if m.set.hasTwins {
		m.addTwins()
	}
	return m.matches
}

func (m *matcher) plainTerms(words []uint32) []uint32 {
	if m.known.Len() == 0 {
		return words
	}
	m.plain = append(m.plain[:0], words...)
	for i, number := range words {
		if isClass(number) {
			m.plain[i] = m.plainTerm(number)
		}
	}
	return m.plain
}

func (m *matcher) start(words, terms []uint32) {
	count, first := len(m.walks), m.set.first
	walks := slices.Grow(m.walks, len(terms))[:count+len(terms)]
	for i, term := range terms {
		to := first[min(term, uint32(len(first)-1))]
		walks[count] = walk{to, uint32(i + 1)}
		count += oneIf(to.node != 0)
	}
	m.walks = walks[:count]
	if m.set.root.phrase&hasWildEdges == 0 {
		return
	}
	startsWithAny := m.set.slot(edgeKey(0, anyWord)).key != 0
	for i, number := range words {
		if startsWithAny || isClass(number) {
			m.followWild(walk{next: uint32(i)}, number)
		}
	}
}

// sift notes the matches of the walks, and sorts those that may go on into probes, wild and waiting.
func (m *matcher) sift(terms []uint32) {
	found, count := len(m.matches), 0
	matches := slices.Grow(m.matches, len(m.walks))[:found+len(m.walks)]
	probes := slices.Grow(m.probes[:0], len(m.walks))[:len(m.walks)]
	filter, shift := m.set.filter, m.set.shift&63
	m.wild = m.wild[:0]
	for _, w := range m.walks {
		phrase := w.phrase &^ hasWildEdges
		matches[found] = Match{phrase - 1, w.next}
		found += oneIf(phrase != 0)
		if int(w.next) >= len(terms) {
			m.waiting = append(m.waiting, walk{step: step{w.node, w.phrase & hasWildEdges}})
			continue
		}
		if w.phrase&hasWildEdges != 0 {
			m.wild = append(m.wild, w)
		}
		term := terms[w.next]
		bit := hashOf(edgeKey(w.node, term)) >> shift
		probes[count] = probe{w.node, term, w.next + 1}
		count += int(filter[bit/64] >> (bit % 64) & 1)
	}
	m.matches, m.probes = matches[:found], probes[:count]
}

// follow makes the next walks of the probes.
func (m *matcher) follow() {
	walks, count := m.walks[:len(m.probes)], 0
	for _, p := range m.probes {
		to := m.set.slot(edgeKey(p.node, p.term)).step
		walks[count] = walk{to, p.next}
		count += oneIf(to.node != 0)
	}
	m.walks = walks[:count]
}

func (m *matcher) followWild(w walk, number uint32) {
	if number != numbers.Break {
		m.try(w, anyWord)
	}
	if isClass(number) {
		for terms := m.globTerms(number); len(terms) > 0; terms = terms[4:] {
			m.try(w, binary.LittleEndian.Uint32(terms))
		}
	}
}

func (m *matcher) try(w walk, term uint32) {
	key := edgeKey(w.node, term)
	if bit := hashOf(key) >> m.set.shift; m.set.filter[bit/64]>>(bit%64)&1 == 0 {
		return
	}
	if to := m.set.slot(key).step; to.node != 0 {
		m.walks = append(m.walks, walk{to, w.next + 1})
	}
}

func (m *matcher) addTwins() {
	for _, match := range m.matches {
		for twin := m.set.twins[match.Phrase]; twin != 0; twin = m.set.twins[twin-1] {
			m.matches = append(m.matches, Match{twin - 1, match.End})
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
