package phrase

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rankfold/rankfold/internal/runs"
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
type probe struct {
	key  uint64
	next uint32
}

// matcher moves all the walks of a stretch one word on at a time. The filter
// drops most of them, and the cache misses of the others overlap.
type matcher struct {
	classes
	waiting []walk // for the next stretch

	walks, wild []walk
	probes      []probe
	homes       [block]uint32 // of some probes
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
	for len(m.walks)+len(m.probes) > 0 {
		m.wild = m.wild[:0]
		for walks := range slices.Chunk(m.walks, block) {
			m.sift(walks, terms)
		}
		for _, w := range m.wild {
			m.probeWild(w, words[w.next])
		}
		m.follow()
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

// start goes straight to the second word wherever the first decides nothing.
func (m *matcher) start(words, terms []uint32) {
	for from := 0; from < len(terms)-1; from += block {
		part := terms[from:min(from+block+1, len(terms))]
		telling := m.set.tellingStarts(part[:len(part)-1])
		for left := telling; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			m.walks = append(m.walks, walk{m.set.first[part[i]], uint32(from + i + 1)})
		}
		probes := m.probes
		for left := m.set.filteredPairs(part) &^ telling; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			probes = append(probes, probe{edgeKey(firstNode|part[i], part[i+1]), uint32(from + i + 2)})
		}
		m.probes = probes
	}
	if len(terms) > 0 {
		if to := m.set.firstStep(terms[len(terms)-1]); to.node != 0 {
			m.walks = append(m.walks, walk{to, uint32(len(terms))})
		}
	}
	if m.set.root.phrase&hasWildEdges == 0 {
		return
	}
	startsWithAny := m.set.slot(edgeKey(0, anyWord)).key != 0
	for i, number := range words {
		if startsWithAny || isClass(number) {
			m.probeWild(walk{next: uint32(i)}, number)
		}
	}
}

// sift notes the matches of some walks, and sorts those that may go on into probes, wild and waiting.
func (m *matcher) sift(walks []walk, terms []uint32) {
	var ends uint64
	for i := len(walks) - 1; i >= 0; i-- {
		w := walks[i]
		ends = ends<<1 | uint64(oneIf(w.phrase&^hasWildEdges != 0))
		if int(w.next) >= len(terms) {
			m.waiting = append(m.waiting, walk{step: step{w.node, w.phrase & hasWildEdges}})
		} else if w.phrase&hasWildEdges != 0 {
			m.wild = append(m.wild, w)
		}
	}
	matches, probes := m.matches, m.probes
	for ; ends != 0; ends &= ends - 1 {
		w := walks[bits.TrailingZeros64(ends)]
		matches = append(matches, Match{w.phrase&^hasWildEdges - 1, w.next})
	}
	for passed := m.set.filtered(walks, terms); passed != 0; passed &= passed - 1 {
		w := walks[bits.TrailingZeros64(passed)]
		probes = append(probes, probe{edgeKey(w.node, terms[w.next]), w.next + 1})
	}
	m.matches, m.probes = matches, probes
}

// follow makes the next walks of the probes.
func (m *matcher) follow() {
	walks := m.walks[:0]
	for probes := range slices.Chunk(m.probes, len(m.homes)) {
		for i, p := range probes {
			m.homes[i] = m.set.home(p.key)
		}
		runs.PrefetchItems(m.set.edges, m.homes[:len(probes)])
		for _, p := range probes {
			if to := m.set.slot(p.key).step; to.node != 0 {
				walks = append(walks, walk{to, p.next})
			}
		}
	}
	m.walks, m.probes = walks, m.probes[:0]
}

func (m *matcher) probeWild(w walk, number uint32) {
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
	if key := edgeKey(w.node, term); m.set.filter.bit(key) != 0 {
		m.probes = append(m.probes, probe{key, w.next + 1})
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
