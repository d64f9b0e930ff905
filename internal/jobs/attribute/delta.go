package attribute

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"
)

// judge sets one document after another against a model, on one thread. The
// conversions to float64 in this package forbid a fused multiply-add, so all
// processors agree.
type judge struct {
	subject
	size     int
	features []feature

	err     error   // why the document cannot be attributed
	length  float64 // of its vector
	leaders []match // the two authors most like it, the first first
}

// feature is a word in use, and how its rate is standardised.
type feature struct {
	rank        int
	mean, scale float64 // scale is 1 over the standard deviation
	z           float64 // of the current document
}

// match is how like an author a document is.
type match struct {
	author        int
	score, length float64 // the cosine, and the length of the author's vector
}

var (
	errNoWords  = errors.New("it has none of the frequent words")
	errNoSpread = errors.New("the training documents do not differ in their frequent words")
)

// begin turns to a document, and standardises its rates.
func (j *judge) begin(p profile) {
	j.take(p)
	j.err, j.leaders = nil, j.leaders[:0]
	if len(p.counts) == 0 {
		j.err = errNoWords
		return
	}
	if j.holdOut {
		j.standardise(j.mostFrequentWithout(&p), j.documents-1)
	} else if j.features == nil {
		j.standardise(j.mostFrequentWithout(&profile{}), j.documents)
	}
	if len(j.features) == 0 {
		j.err = errNoSpread
	}
	var squares float64
	for i := range j.features {
		f := &j.features[i]
		f.z = f.score(j.rates[f.rank])
		squares += float64(f.z * f.z)
	}
	j.length = math.Sqrt(squares)
}

// rank finds the leaders of each judge that has begun.
func (m *model) rank(judges []*judge) {
	var sums angles
	for i := range m.panels {
		p := &m.panels[i]
		for _, j := range judges {
			if j.err != nil {
				continue
			}
			p.measure(j.features, &sums)
			for lane := range p.width {
				if author := p.first + lane; author != j.heldFrom {
					j.consider(author, sums.products[lane], sums.squares[lane])
				}
			}
		}
	}
	for _, j := range judges {
		if j.err == nil && j.holdOut && j.documentsBy(j.heldFrom) > 0 {
			j.considerOwnAuthor()
		}
	}
}

// considerOwnAuthor takes the means without the document, which no panel has.
func (j *judge) considerOwnAuthor() {
	var product, squares float64
	for i := range j.features {
		f := &j.features[i]
		z := f.score(j.meanOf(j.heldFrom, f.rank))
		product, squares = product+float64(z*f.z), squares+float64(z*z)
	}
	j.consider(j.heldFrom, product, squares)
}

func (j *judge) consider(author int, product, squares float64) {
	const noDirection = 1e-9 // the author or the document is the mean itself
	next := match{author, 0, math.Inf(1)}
	if length := math.Sqrt(squares); length > noDirection && j.length > noDirection {
		next = match{author, max(-1, min(1, product/length/j.length)), length}
	}
	at := len(j.leaders)
	for at > 0 && j.isAhead(next, j.leaders[at-1]) {
		at--
	}
	if at < 2 {
		j.leaders = slices.Insert(j.leaders[:min(len(j.leaders), 1)], at, next)
	}
}

func (j *judge) isAhead(a, b match) bool {
	return a.score > b.score || a.score == b.score && j.authors[a.author].name < j.authors[b.author].name
}

// mostFrequentWithout returns the ranks of the words to use, ties by word.
func (j *judge) mostFrequentWithout(p *profile) (ranks []int) {
	totals := slices.Clone(j.totals)
	for _, c := range p.counts {
		totals[c.rank] -= c.count
	}
	for rank, total := range totals {
		if total > 0 {
			ranks = append(ranks, rank)
		}
	}
	slices.SortFunc(ranks, func(a, b int) int {
		if totals[a] != totals[b] {
			return cmp.Compare(totals[b], totals[a])
		}
		return cmp.Compare(j.words[a], j.words[b])
	})
	return ranks[:min(len(ranks), j.size)]
}

// standardise leaves out the words whose rate is the same in every document.
func (j *judge) standardise(ranks []int, documents int) {
	j.features = j.features[:0]
	for _, rank := range ranks {
		held := j.held[rank]
		mean := j.model.rates[rank].without(held) / float64(documents)
		variance := j.squares[rank].without(float64(held*held))/float64(documents) - float64(mean*mean)
		if variance > 1e-12*mean*mean {
			j.features = append(j.features, feature{rank: rank, mean: mean, scale: 1 / math.Sqrt(variance)})
		}
	}
}

// score returns the z-score of a rate of the feature's word.
func (f *feature) score(rate float64) float64 { return float64((rate - f.mean) * f.scale) }

// evidence returns the n words that add most to the margin between two authors,
// each with + if the document uses it more than the mean, and - if less.
func (j *judge) evidence(first, second match, n int) (words []string) {
	type share struct {
		feature
		weight float64
	}
	var best []share // the heaviest first, and of equals the more frequent word
	for i := 0; i < len(j.features) && n > 0; i++ {
		f := j.features[i]
		weight := f.z * (f.score(j.meanOf(first.author, f.rank))/first.length - f.score(j.meanOf(second.author, f.rank))/second.length)
		if at := sort.Search(len(best), func(i int) bool { return best[i].weight < weight }); weight > 0 && at < n {
			best = slices.Insert(best[:min(len(best), n-1)], at, share{f, weight})
		}
	}
	for _, s := range best {
		if s.z > 0 {
			words = append(words, "+"+j.words[s.rank])
		} else {
			words = append(words, "-"+j.words[s.rank])
		}
	}
	return words
}
