package dictionary

import (
	"math/bits"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// Query says which n-grams are wanted.
type Query struct {
	Shortest, Longest int

	// Passing, if set, has a bit for each cell of a sketch. Only the n-grams that start
	// with one of a marked cell are counted.
	Passing   []uint64
	Sketching Sketching

	// Otherwise, if the text IsAll, those may be left out that do not reach MinCount or
	// are not among the Top most frequent, unless that is 0. The others' counts are exact.
	MinCount uint64
	Top      int64
}

// gramCounter counts the n-grams of one length.
type gramCounter struct {
	*Text
	documents documents // none if they are not told apart
	choice    choice
	threshold uint64
}

// Grams gives add each n-gram, its words joined by spaces, and calls end whenever their order
// begins again. If the dictionary keeps Documents, an n-gram comes once for each of its labels,
// in the order of their bytes.
func (t *Text) Grams(q Query, add func(worker int, gram *Record), end func() error) (err error) {
	const recordBytes = 4 + 8 + 4 + 8 // its start, count, label and offset
	var given filter
	if q.Passing != nil {
		given = filter{length: q.Sketching.Length, bits: q.Sketching.Bits, passing: t.main.put(cuda.Bytes(q.Passing))}
		given.hashOf, err = t.number(q.Sketching.Hash)
		defer t.main.Free(given.passing, given.hashOf)
	}
	for length := q.Shortest; length <= q.Longest && err == nil; length++ {
		g := &gramCounter{Text: t, documents: t.documents, choice: choice{length, given, 1, recordBytes}}
		if q.Passing == nil && t.IsAll && (q.Top > 0 || q.MinCount > 1) {
			g.prune(q.MinCount, q.Top)
		}
		err = t.eachSlice(g.whole(), g.choice, func(part slice, chosen int) error {
			if err := g.visit(part, chosen, add); err != nil {
				return err
			}
			return end()
		})
		if q.Passing == nil {
			t.main.Free(g.choice.filter.passing)
		}
	}
	return err
}

func (g *gramCounter) whole() slice { return slice{places: g.places, high: g.words.count} }

// sort orders the chosen places by their document, and then by their words from the last, as
// many at a time as fit a key. It returns how many words and bits of the document the last keys hold.
func (g *gramCounter) sort(of slice, chosen int) (words, documentBits int) {
	s, rankBits := g.sorter, bits.Len(uint(g.words.count))
	g.listChosen(of, g.choice, s.values)
	for end, documentBits := g.choice.length, bits.Len(uint(g.documents.count)); ; documentBits = 0 {
		first := max(end-(64-documentBits)/rankBits, 0)
		s.each("keysOfRanks", chosen, of.in(g.ranks), s.values, uint64(chosen), uint64(first), uint64(end),
			uint64(rankBits), of.in(g.documents.byPlace), uint64(documentBits), s.keys)
		s.sortValues(0, chosen, documentBits*int(flag(g.documents.isAsRead)), (end-first)*rankBits+documentBits)
		if first == 0 {
			return end, documentBits
		}
		end = first
	}
}

// reduced is the records of a slice, of which some reach the threshold.
type reduced struct {
	all, frequent int
	starts        address // in the sorter
	threshold     uint64
}

func (g *gramCounter) reduce(of slice, chosen int) reduced {
	words, documentBits := g.sort(of, chosen)
	s := g.sorter
	// A stretch of the sequence, or a label, has only a part of each count, which proves nothing.
	r := reduced{starts: s.spareKeys, threshold: g.threshold * flag(of.places == g.places && g.documents.count == 0)}
	arguments := []uint64{
		s.keys, uint64(words), uint64(documentBits), of.in(g.ranks), s.values, uint64(g.choice.length),
		of.in(g.documents.byPlace), g.documents.labelOf,
	}
	r.all = max(int(uint32(s.measure("findRecords", chosen+1, arguments...)))-1, 0)
	s.place("findRecords", chosen+1, r.starts, arguments...)
	r.frequent = s.measure("listFrequent", r.all, r.starts, r.threshold, 0, 0, 0, 0, 0)
	return r
}

func (g *gramCounter) visit(of slice, chosen int, add func(worker int, gram *Record)) error {
	s, found := g.sorter, g.reduce(of, chosen)
	r := records{
		words: g.words.spellings, letters: g.letters, ranks: of.in(g.ranks), length: g.choice.length,
		count: found.frequent, counts: s.Allocate(16 * found.frequent),
	}
	defer s.Free(r.counts)
	r.starts = r.counts + address(8*r.count)
	if g.documents.count > 0 {
		r.labels = r.starts + address(4*r.count)
	}
	s.place("listFrequent", found.all, r.counts, found.starts, found.threshold, s.values,
		of.in(g.documents.byPlace), g.documents.labelOf, r.starts, r.labels)
	return g.dictionary.visit(r, add, nil)
}
