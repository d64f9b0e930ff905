package attribute

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"
)

// judge sets documents against a model, on one thread. The conversions to
// float64 below forbid a fused multiply-add, so all processors agree.
type judge struct {
	*model
	size    int
	holdOut bool

	rates     []float64 // the current document's, by rank
	held      []float64 // those rates if it is held out, else zeros
	heldFrom  int       // its author, or -1
	heldMeans []float64 // that author's mean rates without it
	features  []feature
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

func (m *model) newJudge(features int, holdOut bool) *judge {
	j := &judge{model: m, size: features, holdOut: holdOut, heldFrom: -1}
	j.rates, j.held = make([]float64, len(m.words)), make([]float64, len(m.words))
	if holdOut {
		j.held, j.heldMeans = j.rates, make([]float64, len(m.words))
	}
	return j
}

var (
	errNoWords  = errors.New("it has none of the frequent words")
	errNoSpread = errors.New("the training documents do not differ in their frequent words")
)

// rank returns the authors, the most like the document first.
func (j *judge) rank(p *profile) ([]match, error) {
	clear(j.rates)
	for _, c := range p.counts {
		j.rates[c.rank] = p.rate(c)
	}
	if len(p.counts) == 0 {
		return nil, errNoWords
	}
	if j.holdOut {
		j.heldFrom = j.byName[p.author]
		for rank, total := range j.authors[j.heldFrom].rates {
			j.heldMeans[rank] = total.without(j.held[rank]) / float64(j.documentsBy(j.heldFrom))
		}
		j.standardise(j.mostFrequentWithout(p), j.documents-1)
	} else if j.features == nil {
		j.standardise(j.mostFrequentWithout(&profile{}), j.documents)
	}
	if len(j.features) == 0 {
		return nil, errNoSpread
	}
	var squares float64
	for i := range j.features {
		f := &j.features[i]
		f.z = f.score(j.rates)
		squares += float64(f.z * f.z)
	}
	var ranking []match
	for author := range j.authors {
		if j.documentsBy(author) > 0 {
			ranking = append(ranking, j.compare(author, math.Sqrt(squares)))
		}
	}
	slices.SortFunc(ranking, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(j.authors[a.author].name, j.authors[b.author].name))
	})
	return ranking, nil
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

func (j *judge) documentsBy(author int) int {
	if author == j.heldFrom {
		return j.authors[author].documents - 1
	}
	return j.authors[author].documents
}

// meansOf returns an author's mean rates, by rank, without the held-out document.
func (j *judge) meansOf(author int) []float64 {
	if author == j.heldFrom {
		return j.heldMeans
	}
	return j.authors[author].means
}

// score returns the z-score of the feature's word among some rates.
func (f *feature) score(rates []float64) float64 { return float64((rates[f.rank] - f.mean) * f.scale) }

func (j *judge) compare(author int, documentLength float64) match {
	var product, squares float64
	means := j.meansOf(author)
	for i := range j.features {
		f := &j.features[i]
		z := f.score(means)
		product, squares = product+float64(z*f.z), squares+float64(z*z)
	}
	const noDirection = 1e-9 // the author or the document is the mean itself
	if length := math.Sqrt(squares); length > noDirection && documentLength > noDirection {
		return match{author, max(-1, min(1, product/length/documentLength)), length}
	}
	return match{author, 0, math.Inf(1)}
}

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
		weight := f.z * (f.score(j.meansOf(first.author))/first.length - f.score(j.meansOf(second.author))/second.length)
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
