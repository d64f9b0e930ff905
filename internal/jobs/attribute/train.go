package attribute

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// model holds sums over the training documents, from which one can be taken out
// again. Its slices are by the words' ranks.
type model struct {
	round  int      // of training, from 0
	words  []string // the most frequent first
	totals []uint64
	// beyond is the highest count of a word that is not among them.
	beyond uint64

	documents      int
	rates, squares []sum
	authors        []author
	byName         map[string]int
	panels         []panel // once all are added
}

type author struct {
	name      string
	documents int
	rates     []sum
	// inverseLengths, the sum of 1 ÷ each document's words, says how sure the means are.
	inverseLengths sum
}

func (a *author) mean(rank int) float64 { return a.rates[rank].without(0) / float64(a.documents) }

// bytesPerRate is what an author takes for each word: a sum and a mean.
const bytesPerRate = 24

// train returns the model and the training documents' profiles. Leaving a
// document out lets other words into the top, so the model then has as many more
// as any document needs.
func (a *attribution) train() (*model, *engine.Dataset, error) {
	counts := a.countWords().Keep()
	size := a.Features
	if a.LeaveOneOut {
		size *= 2
	}
	for round := 0; ; round++ {
		m := &model{round: round, byName: map[string]int{}}
		err := wordcount.BroadcastRanked(inRound(rankedStage, round), counts, 1, int64(size)+1,
			func(word []byte, n uint64) error {
				if len(m.words) == size {
					m.beyond = n
				} else {
					m.words, m.totals = append(m.words, string(word)), append(m.totals, n)
				}
				return nil
			})
		if err != nil {
			return nil, nil, err
		}
		profiles := a.profiles(inRound(trainingStage, round), a.corpus.Plan, m.words, a.corpus.Of).Keep()
		if enough, err := a.learn(m, profiles); err != nil || enough {
			return m, profiles, err
		}
		size *= 2
	}
}

// learn adds up the profiles in input order, and reports whether the model has
// enough words.
func (a *attribution) learn(m *model, profiles *engine.Dataset) (enough bool, err error) {
	m.rates, m.squares = make([]sum, len(m.words)), make([]sum, len(m.words))
	enough = true
	var p profile
	var id []byte
	finish := func() error {
		if p.words > 0 {
			m.add(&p)
			enough = enough && (!a.LeaveOneOut || m.sufficesWithout(&p, a.Features))
		}
		size := int64(len(m.authors)) * int64(len(m.words)) * bytesPerRate
		if size > max(int64(a.job.MemoryLimit())/4, 1<<20) {
			return fmt.Errorf("%d authors with %d words each take over a quarter of a rank's memory; "+
				"raise --memory or lower --features", len(m.authors), len(m.words))
		}
		return nil
	}
	err = profiles.Broadcast(nil, func(key, value []byte) (err error) {
		if !bytes.Equal(key, id) {
			err = finish()
			p, id = profile{}, append(id[:0], key...)
		}
		p.add(value)
		return err
	})
	if err != nil {
		return false, err
	}
	if err := finish(); err != nil {
		return false, err
	}
	if len(m.authors) < 2 {
		return false, fault.Usagef("--train needs texts by at least two authors, and has %d; %s",
			len(m.authors), a.corpus.Advice())
	}
	m.panels = newPanels(m.authors, len(m.words))
	return enough, nil
}

func (m *model) add(p *profile) {
	if _, known := m.byName[p.author]; !known {
		m.byName[p.author] = len(m.authors)
		m.authors = append(m.authors, author{name: p.author, rates: make([]sum, len(m.words))})
	}
	by := &m.authors[m.byName[p.author]]
	m.documents++
	by.documents++
	by.inverseLengths = by.inverseLengths.plus(1 / float64(p.words))
	for _, c := range p.counts {
		rate := p.rate(c)
		m.rates[c.rank], by.rates[c.rank] = m.rates[c.rank].plus(rate), by.rates[c.rank].plus(rate)
		m.squares[c.rank] = m.squares[c.rank].plus(float64(rate * rate))
	}
}

// sufficesWithout reports whether the n most frequent words are all in the model
// when a document is left out.
func (m *model) sufficesWithout(p *profile, n int) bool {
	above, _ := slices.BinarySearchFunc(m.totals, m.beyond,
		func(total, beyond uint64) int { return cmp.Compare(beyond, total) })
	for _, c := range p.counts {
		if total := m.totals[c.rank]; total > m.beyond && total-c.count <= m.beyond {
			above--
		}
	}
	return m.beyond == 0 || above >= n
}

// countWords counts the words of the documents that have an author. Mostly they
// all have, and then they need not be counted one by one.
func (a *attribution) countWords() *engine.Dataset {
	words := wordcount.Grams{Text: numbers.Text{Plan: a.corpus.Plan, Rule: a.Rule}}
	if a.corpus.LeavesOut() {
		words.Wanted = func(document *input.Document) bool { return a.corpus.Of(document) != "" }
	}
	return wordcount.Count(a.job, wordsStage, words)
}
