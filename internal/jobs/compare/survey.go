package compare

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// How much the page shows.
const (
	shownGroups    = 24
	shownKeyWords  = 50
	shownFrequent  = 20
	shownChosen    = 12
	shownDocuments = 30 // of each group
	shownContexts  = 3  // of each key word
)

// survey is all that the page shows. Its size does not grow with the corpus.
type survey struct {
	profiles []*profile
	byName   map[string]*profile
	chosen   []string
}

// profile is one group's part of a survey.
type profile struct {
	*group
	keyWords, frequent, chosen []use
	spectrum                   []band // by falling count
	contexts                   map[string][]passage
	sample                     []document
}

// band is the number of distinct words that occur some number of times.
type band struct{ count, words uint64 }

func (c *comparison) survey() (s *survey, err error) {
	shown := slices.Clone(c.groups)
	slices.SortStableFunc(shown, func(a, b *group) int { return cmp.Compare(b.words, a.words) })
	shown = shown[:min(len(shown), shownGroups)]
	slices.SortFunc(shown, func(a, b *group) int { return cmp.Compare(a.name, b.name) })
	s = &survey{byName: map[string]*profile{}}
	for _, g := range shown {
		s.byName[g.name] = &profile{group: g, contexts: map[string][]passage{}}
		s.profiles = append(s.profiles, s.byName[g.name])
	}
	if err := c.surveyWords(s); err != nil {
		return nil, err
	}
	if err := c.surveySpectra(s); err != nil {
		return nil, err
	}
	s.choose(c.Words)
	chosen, err := c.chosenUses(s.chosen, shown)
	if err != nil {
		return nil, err
	}
	for i, p := range s.profiles {
		p.chosen = chosen[i]
	}
	return s, c.surveyText(s)
}

func (c *comparison) surveyWords(s *survey) error {
	top := min(cmp.Or(c.Top, shownKeyWords), shownKeyWords)
	overused := c.ranked(overusedStage, top, func(g *group, a amounts) (float64, bool) {
		g2 := c.tableOf(g, a).logLikelihood()
		return g2, g2 > 0 && a.documents >= c.MinDocuments && s.byName[g.name] != nil
	})
	err := broadcastLeading(shownOverusedStage, overused, top, func(key, value []byte) {
		u := rankedUse(key, value)
		s.byName[u.group].keyWords = append(s.byName[u.group].keyWords, u)
	})
	if err != nil {
		return err
	}
	frequent := c.ranked(frequentStage, shownFrequent, func(g *group, a amounts) (float64, bool) {
		return float64(a.count), s.byName[g.name] != nil
	})
	return broadcastLeading(shownFrequentStage, frequent, shownFrequent, func(key, value []byte) {
		u := rankedUse(key, value)
		s.byName[u.group].frequent = append(s.byName[u.group].frequent, u)
	})
}

func (c *comparison) surveySpectra(s *survey) error {
	one := wordcount.AppendAmount(nil, 1)
	return c.uses.Then(spectraStage, wordcount.Summed, func(t *engine.Task, in *engine.Records) error {
		var key []byte
		for in.Next() {
			if word, group := useKey(in.Key()); len(word) > 0 && s.byName[string(group)] != nil {
				key = binary.BigEndian.AppendUint64(codec.AppendText(key[:0], group), ^wordcount.Amount(in.Value()))
				t.Emit(key, one)
			}
		}
		return nil
	}).Broadcast(nil, func(key, value []byte) error {
		group, key := codec.CutText(key)
		p := s.byName[string(group)]
		p.spectrum = append(p.spectrum, band{^binary.BigEndian.Uint64(key), wordcount.Amount(value)})
		return nil
	})
}

// choose takes the user's words or, without any, the groups' first key words.
func (s *survey) choose(words []string) {
	if words == nil {
		for place := range max(1, 4/len(s.profiles)) {
			for _, p := range s.profiles {
				if place < len(p.keyWords) {
					words = append(words, p.keyWords[place].word)
				}
			}
		}
	}
	for _, word := range words {
		if len(s.chosen) < shownChosen && !slices.Contains(s.chosen, word) {
			s.chosen = append(s.chosen, word)
		}
	}
}
