package compare

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// table sets a word's count in one group against that in all the others.
type table struct{ here, elsewhere, wordsHere, wordsElsewhere float64 }

func (c *counts) table(u use) table { return c.tableOf(c.byKey[u.group], u.amounts) }

func (c *counts) tableOf(g *group, a amounts) table {
	return table{float64(a.count), float64(a.everywhere - a.count), float64(g.words), float64(c.words - g.words)}
}

// logLikelihood is G² over all four cells, negative if the group uses the word less.
func (t table) logLikelihood() float64 {
	term := func(observed, expected float64) float64 {
		if observed == 0 {
			return 0
		}
		return float64(observed * math.Log(observed/expected)) // the conversion forbids a fused multiply-add
	}
	rate := (t.here + t.elsewhere) / (t.wordsHere + t.wordsElsewhere)
	g2 := 2 * math.Abs(term(t.here, t.wordsHere*rate)+term(t.elsewhere, t.wordsElsewhere*rate)+
		term(t.wordsHere-t.here, t.wordsHere*(1-rate))+term(t.wordsElsewhere-t.elsewhere, t.wordsElsewhere*(1-rate)))
	if g2 > 0 && t.here/t.wordsHere < t.elsewhere/t.wordsElsewhere {
		return -g2
	}
	return g2
}

// logRatio is log₂ of the ratio of the two rates. A count of 0 is taken as ½, which in
// a small group may be more than the others' rate; but not using a word is never overuse.
func (t table) logRatio() float64 {
	ratio := math.Log2(max(t.here, 0.5) / t.wordsHere / (max(t.elsewhere, 0.5) / t.wordsElsewhere))
	if t.here == 0 {
		return min(ratio, 0)
	}
	return ratio
}

func (t table) perMillion() float64 { return t.here * 1e6 / t.wordsHere }

// keyWords ranks each group's words by G².
func (c *comparison) keyWords(top int) *engine.Dataset {
	stage := keyWordsStage
	if c.HTML != "" {
		stage = keyWordsAfterPageStage
	}
	return c.all.ranked(stage, top, func(g *group, a amounts) (float64, bool) {
		return c.all.tableOf(g, a).logLikelihood(), a.documents >= c.MinDocuments
	})
}

// Words that cannot reach the top are dropped before the sort, unless the lists
// that show which would be slow to keep or take too much memory.
const (
	longestShortlist = 1000
	mostShortlisted  = 1 << 17 // in all groups
)

// ranked orders uses by group, falling score and word. It has at least each
// group's top ones, or all if top is 0, and leaves the final cut to its reader.
func (c *counts) ranked(
	stage engine.StageID, top int, score func(*group, amounts) (_ float64, wanted bool),
) *engine.Dataset {
	order := engine.Order{Group: codec.TextSize}
	if top == 0 {
		order.Cut = engine.CutAnywhere
	}
	shortlisted := top > 0 && top <= longestShortlist && top*len(c.groups) <= mostShortlisted
	return c.uses.Then(stage, order, func(t *engine.Task, in *engine.Records) error {
		best := map[*group]shortlist{}
		var key []byte
		for in.Next() {
			word, name := useKey(in.Key())
			if len(word) == 0 {
				continue
			}
			g := c.byKey[string(name)]
			points, wanted := score(g, readAmounts(in.Value()))
			place := falling(points)
			if !wanted || shortlisted && !admit(best, g, place, top) {
				continue
			}
			key = codec.AppendText(binary.BigEndian.AppendUint64(codec.AppendText(key[:0], name), place), word)
			t.Emit(key, in.Value())
		}
		return nil
	})
}

// falling returns a number that is lower the higher the score is.
func falling(score float64) uint64 {
	if score < 0 {
		return math.Float64bits(score)
	}
	return math.MaxInt64 - math.Float64bits(score)
}

func rankedUse(key, value []byte) use {
	group, key := codec.CutText(key)
	word, _ := codec.CutText(key[8:])
	return use{string(word), string(group), readAmounts(value)}
}

// shortlist is the lowest places so far, in order.
type shortlist []uint64

// admit reports whether a place is among the n lowest so far in one of the
// lists. Of equal places, the earlier is the lower.
func admit[K comparable](lists map[K]shortlist, which K, place uint64, n int) bool {
	list := lists[which]
	if len(list) == n && place >= list[n-1] {
		return false
	}
	at, _ := slices.BinarySearch(list, place)
	lists[which] = slices.Insert(list[:min(len(list), n-1)], at, place)
	return true
}
