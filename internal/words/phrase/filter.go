package phrase

// filter has a bit for each edge and plain word of a set. It stays in the cache, and
// spares most words the tables.
type filter struct {
	bits  []uint64
	shift uint8 // from a hash to its bit
}

// filterBits is the logarithm of the filter's bits for each slot of the edges.
const filterBits = 3

func (f filter) place(key uint64) uint64 { return key * 0x9E3779B97F4A7C15 >> (f.shift & 63) }

func (f filter) add(key uint64) {
	at := f.place(key)
	f.bits[at/64] |= 1 << (at % 64)
}

// bit is 0 only for a key that was not added.
func (f filter) bit(key uint64) uint64 {
	at := f.place(key)
	return f.bits[at/64] >> (at % 64) & 1
}

// block is how many words or walks are tested at a time, each into a bit of one number.
// So no branch or store waits for a test, and their cache misses overlap.
const block = 64

// filtered has a bit for each walk that may have an edge for its next word.
func (s *Set) filtered(walks []walk, terms []uint32) (passed uint64) {
	f := s.filter
	for i := len(walks) - 1; i >= 0; i-- {
		passed <<= 1
		if w := walks[i]; int(w.next) < len(terms) {
			passed |= f.bit(edgeKey(w.node, terms[w.next]))
		}
	}
	return passed
}

// filteredPairs has a bit for each term that may start a phrase together with the next.
func (s *Set) filteredPairs(terms []uint32) (passed uint64) {
	f := s.filter
	for i := len(terms) - 1; i > 0; i-- {
		passed = passed<<1 | f.bit(edgeKey(firstNode|terms[i-1], terms[i]))
	}
	return passed
}

// tellingStarts has a bit for each term that is a whole phrase, or starts one before a wildcard.
func (s *Set) tellingStarts(terms []uint32) (telling uint64) {
	if !s.hasTellingStarts {
		return 0
	}
	for i := len(terms) - 1; i >= 0; i-- {
		telling = telling<<1 | uint64(oneIf(s.firstStep(terms[i]).phrase != 0))
	}
	return telling
}
