package compare

import (
	"encoding/binary"
	"math"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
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

// ranked orders uses by group, falling score and word. It has at least each
// group's top ones, or all if top is 0, and leaves the final cut to its reader.
func (c *counts) ranked(
	stage engine.StageID, top int, score func(*group, amounts) (_ float64, wanted bool),
) *engine.Dataset {
	order := engine.Order{Group: codec.TextSize}
	if top == 0 {
		order.Cut = engine.CutAnywhere
	}
	return c.uses.Then(stage, order, func(t *engine.Task, in *engine.Records) error {
		best := wordcount.Shortlists{Top: int64(top)}
		var key []byte
		for in.Next() {
			word, name := useKey(in.Key())
			if len(word) == 0 {
				continue
			}
			points, wanted := score(c.byKey[string(name)], readAmounts(in.Value()))
			place := falling(points)
			if !wanted || !best.Admits(name, ^place) {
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
