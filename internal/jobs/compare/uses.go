package compare

import (
	"bytes"
	"fmt"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/numbers"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

// use is how one group uses one word. The empty word stands for all of them, so
// its uses are the groups' sizes.
type use struct {
	word  string
	group string // its key
	amounts
}

func (u use) query() query { return query{phrase.Folded(u.word), u.word} }

// counts are the uses of some words, and the sizes that they are set against.
type counts struct {
	uses   *engine.Dataset // see useKey
	length int             // the sizes count runs of so many words
	groups []*group        // by key
	byKey  map[string]*group
	words  uint64   // in all groups
	empty  []string // the names of the groups that are left out
}

type group struct {
	key, name        string // the same, but for bins
	words, documents uint64
}

type amounts struct {
	count, documents uint64
	everywhere       uint64 // the word's count in all groups
}

func (a amounts) append(value []byte) []byte {
	value = wordcount.AppendAmount(wordcount.AppendAmount(value, a.count), a.documents)
	return wordcount.AppendAmount(value, a.everywhere)
}

func readAmounts(value []byte) amounts {
	return amounts{wordcount.Amount(value), wordcount.Amount(value[8:]), wordcount.Amount(value[16:])}
}

// useKey reads the key of a record of counts.uses.
func useKey(key []byte) (word, group []byte) {
	word, key = codec.CutText(key)
	group, _ = codec.CutText(key)
	return word, group
}

// countAll counts every word or n-gram.
func (c *comparison) countAll() (*counts, error) {
	grams := wordcount.Grams{Text: numbers.Text{Plan: c.corpus.Plan, Rule: c.Rule, Context: c.Context}, Lengths: c.Ngram}
	spread := wordcount.CountByLabel(c.job, spreadStage, grams, wordcount.Labelling{
		Label: func(label []byte, document *input.Document) ([]byte, bool) {
			group := c.groupOf(document)
			return codec.AppendText(label, codec.Text(&group)), group != ""
		},
		Documents: true,
		Sizes:     true,
	})
	return c.measure(spread.Then(usesStage, usesOrder, addUpUses), c.Ngram.Shortest())
}

var usesOrder = engine.Order{Cut: engine.CutAnywhere}

// addUpUses makes a record for each word and group that uses it.
func addUpUses(t *engine.Task, in *engine.Records) error {
	var keys, value []byte
	var ends []int
	var byGroup []amounts
	for in.NextGroup() {
		keys, ends, byGroup = keys[:0], ends[:0], byGroup[:0]
		var everywhere uint64
		for start := 0; in.NextInGroup(); {
			key, word := in.Key(), len(in.Group())
			pair := key[:word+codec.TextSize(key[word:])]
			if !bytes.Equal(pair, keys[start:]) {
				start, keys = len(keys), append(keys, pair...)
				ends, byGroup = append(ends, len(keys)), append(byGroup, amounts{})
			}
			n, documents := wordcount.ReadSpread(key[len(pair):], in.Value())
			last := &byGroup[len(byGroup)-1]
			last.count += n
			last.documents += documents
			everywhere += n
		}
		start := 0
		for i, a := range byGroup {
			a.everywhere = everywhere
			value = a.append(value[:0])
			t.Emit(keys[start:ends[i]], value)
			start = ends[i]
		}
	}
	return nil
}

// measure finds the groups' sizes.
func (c *comparison) measure(uses *engine.Dataset, length int) (*counts, error) {
	m := &counts{uses: uses.Keep(), length: length, byKey: map[string]*group{}}
	sizes, err := m.usesOf([]string{""})
	if err != nil {
		return nil, err
	}
	for _, size := range sizes {
		g := &group{size.group, c.nameOf(size.group), size.count, size.documents}
		if g.words == 0 {
			m.empty = append(m.empty, g.name)
		} else {
			m.groups, m.byKey[g.key], m.words = append(m.groups, g), g, size.everywhere
		}
	}
	if len(m.groups) < 2 {
		return nil, fault.Usagef("compare needs at least two groups with %s in them, and found %d; %s",
			m.unit(), len(m.groups), c.corpus.Advice())
	}
	return m, nil
}

// unit names what the sizes count.
func (c *counts) unit() string {
	if c.length == 1 {
		return "words"
	}
	return fmt.Sprintf("runs of %d words", c.length)
}

// usesOf gives every rank the uses of some words, by word and then group.
func (c *counts) usesOf(words []string) (uses []use, err error) {
	wanted := map[string]bool{}
	for _, word := range words {
		wanted[word] = true
	}
	err = c.uses.Broadcast(func(key, _ []byte) bool {
		word, _ := codec.CutText(key)
		return wanted[string(word)]
	}, func(key, value []byte) error {
		word, group := useKey(key)
		uses = append(uses, use{string(word), string(group), readAmounts(value)})
		return nil
	})
	return uses, err
}

// lookUp gives every rank each group's use of each query, also where the count is 0.
func (c *counts) lookUp(queries []query) (useOf func(query, *group) use, err error) {
	var words []string
	for _, q := range queries {
		if q.Len() > 0 {
			words = append(words, q.name)
		}
	}
	found, err := c.usesOf(words)
	everywhere, byPair := map[string]uint64{}, map[[2]string]amounts{}
	for _, u := range found {
		everywhere[u.word], byPair[[2]string{u.word, u.group}] = u.everywhere, u.amounts
	}
	return func(q query, g *group) use {
		u := use{q.name, g.key, byPair[[2]string{q.name, g.key}]}
		u.everywhere = everywhere[q.name]
		return u
	}, err
}
