package compare

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/report/chart"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// How much the page shows.
const (
	shownGroups    = 24
	shownPeriods   = 12 // in full, of groups that are times
	shownKeyWords  = 50
	listedKeyWords = 6 // of each of the other periods
	shownFrequent  = 20
	shownChosen    = 12
	shownDocuments = 30 // of each group
	shownContexts  = 3  // of each word in a group
	chosenContexts = 12 // of each chosen word in all
)

// survey is all that the page shows. It grows with the groups, but not with their text.
type survey struct {
	periods  []*group   // in order of time, if the groups are times
	profiles []*profile // of the groups that are shown in full
	byKey    map[string]*profile
	keyWords map[string][]use // by group
	chosen   []choice
	contexts map[topic][]passage
}

// profile is one group's part of a survey.
type profile struct {
	*group
	frequent []use
	spectrum []band // by falling count
	sample   []document
}

// band is the number of distinct words that occur some number of times.
type band struct{ count, words uint64 }

// choice is a chosen word, and how the groups in its chart use it.
type choice struct {
	query
	groups []*group
	tables []table
	quoted []*group
}

func (c *comparison) survey() (*survey, error) {
	s := &survey{
		byKey: map[string]*profile{}, keyWords: map[string][]use{}, contexts: map[topic][]passage{},
	}
	shown := largest(c.all.groups)
	if chart.IsTimeline(namesOf(c.all.groups)) {
		s.periods = inTimeOrder(c.all.groups)
		shown = evenlySpread(s.periods)
	}
	for _, g := range shown {
		s.byKey[g.key] = &profile{group: g}
		s.profiles = append(s.profiles, s.byKey[g.key])
	}
	for _, step := range []func(*survey) error{c.surveyWords, c.surveySpectra, c.surveyChosen, c.surveyText} {
		if err := step(s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *survey) isTimeline() bool { return s.periods != nil }

// inTimeOrder puts a group that is no time, such as (none), last.
func inTimeOrder(groups []*group) (ordered []*group) {
	rest := slices.Clone(groups)
	for _, i := range chart.InTimeOrder(namesOf(groups)) {
		ordered, rest[i] = append(ordered, groups[i]), nil
	}
	return append(ordered, slices.DeleteFunc(rest, func(g *group) bool { return g == nil })...)
}

func namesOf(groups []*group) (names []string) {
	for _, g := range groups {
		names = append(names, g.name)
	}
	return names
}

func largest(groups []*group) []*group {
	return highest(groups, shownGroups, func(i int) float64 { return float64(groups[i].words) })
}

// highest returns, in their own order, the n groups with the highest scores above 0.
func highest(groups []*group, n int, score func(index int) float64) (best []*group) {
	var order []int
	for i := range groups {
		if score(i) > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(score(b), score(a)) })
	for _, i := range slices.Sorted(slices.Values(order[:min(len(order), n)])) {
		best = append(best, groups[i])
	}
	return best
}

func evenlySpread(groups []*group) (shown []*group) {
	n := min(len(groups), shownPeriods)
	for i := range n {
		shown = append(shown, groups[i*(len(groups)-1)/(n-1)])
	}
	return shown
}

func (c *comparison) surveyWords(s *survey) error {
	top := min(cmp.Or(c.Top, shownKeyWords), shownKeyWords)
	overused := c.all.ranked(overusedStage, top, func(g *group, a amounts) (float64, bool) {
		g2 := c.all.tableOf(g, a).logLikelihood()
		return g2, g2 > 0 && a.documents >= c.MinDocuments && (s.isTimeline() || s.byKey[g.key] != nil)
	})
	wanted := func(groupField []byte) int {
		if key, _ := codec.CutText(groupField); s.byKey[string(key)] == nil {
			return min(top, listedKeyWords)
		}
		return top
	}
	err := broadcastLeading(shownOverusedStage, overused, wanted, func(key, value []byte) {
		u := rankedUse(key, value)
		s.keyWords[u.group] = append(s.keyWords[u.group], u)
	})
	if err != nil {
		return err
	}
	frequent := c.all.ranked(frequentStage, shownFrequent, func(g *group, a amounts) (float64, bool) {
		return float64(a.count), s.byKey[g.key] != nil
	})
	return broadcastLeading(shownFrequentStage, frequent, each(shownFrequent), func(key, value []byte) {
		u := rankedUse(key, value)
		s.byKey[u.group].frequent = append(s.byKey[u.group].frequent, u)
	})
}

func (c *comparison) surveySpectra(s *survey) error {
	one := wordcount.AppendAmount(nil, 1)
	return c.all.uses.Then(spectraStage, wordcount.Summed, func(t *engine.Task, in *engine.Records) error {
		var key []byte
		for in.Next() {
			if word, group := useKey(in.Key()); len(word) > 0 && s.byKey[string(group)] != nil {
				key = binary.BigEndian.AppendUint64(codec.AppendText(key[:0], group), ^wordcount.Amount(in.Value()))
				t.Emit(key, one)
			}
		}
		return nil
	}).Broadcast(nil, func(key, value []byte) error {
		group, key := codec.CutText(key)
		p := s.byKey[string(group)]
		p.spectrum = append(p.spectrum, band{^binary.BigEndian.Uint64(key), wordcount.Amount(value)})
		return nil
	})
}

// surveyChosen takes the user's words or, without any, the groups' first key words.
func (c *comparison) surveyChosen(s *survey) error {
	queries := c.queries
	for place := 0; len(c.queries) == 0 && place < max(1, 4/len(s.profiles)); place++ {
		for _, p := range s.profiles {
			if keyWords := s.keyWords[p.key]; place < len(keyWords) {
				queries = append(queries, keyWords[place].query())
			}
		}
	}
	queries = distinct(queries)
	queries = queries[:min(len(queries), shownChosen)]
	useOf, err := c.chosen.lookUp(queries)
	if err != nil {
		return err
	}
	groups := largest(c.chosen.groups)
	if s.isTimeline() {
		groups = inTimeOrder(c.chosen.groups)
	}
	for _, q := range queries {
		next := choice{query: q, groups: groups}
		for _, g := range groups {
			next.tables = append(next.tables, c.chosen.table(useOf(q, g)))
		}
		next.quoted = highest(groups, chosenContexts, func(i int) float64 { return next.tables[i].perMillion() })
		s.chosen = append(s.chosen, next)
	}
	return nil
}
