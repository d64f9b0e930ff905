package compare

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// use is how one group uses one word. The empty word stands for all of them, so
// its uses are the groups' sizes.
type use struct {
	word, group string
	amounts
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

// useKey reads the key of a record of comparison.uses.
func useKey(key []byte) (word, group []byte) {
	word, key = codec.CutText(key)
	group, _ = codec.CutText(key)
	return word, group
}

// countUses returns a record for each word and group that uses it.
func (c *comparison) countUses() *engine.Dataset {
	words := wordcount.Grams{Text: numbers.Text{Plan: c.corpus.Plan, Rule: c.Rule}}
	counted := wordcount.CountByLabel(c.job, spreadStage, words, wordcount.Labelling{
		Label: func(label []byte, document *input.Document) ([]byte, bool) {
			group := c.corpus.Of(document)
			return codec.AppendText(label, codec.Text(&group)), group != ""
		},
		Documents: true,
		Sizes:     true,
	})
	return counted.Then(usesStage, engine.Order{Cut: engine.CutAnywhere}, func(t *engine.Task, in *engine.Records) error {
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
	})
}

// usesOf gives every rank the uses of some words, by word and then group.
func (c *comparison) usesOf(words []string) (uses []use, err error) {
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

// chosenUses returns a use for each of the groups and each of the words, also
// where the count is 0.
func (c *comparison) chosenUses(words []string, groups []*group) ([][]use, error) {
	found, err := c.usesOf(words)
	everywhere, byPair := map[string]uint64{}, map[[2]string]amounts{}
	for _, u := range found {
		everywhere[u.word], byPair[[2]string{u.word, u.group}] = u.everywhere, u.amounts
	}
	table := make([][]use, len(groups))
	for i, g := range groups {
		for _, word := range words {
			u := use{word, g.name, byPair[[2]string{word, g.name}]}
			u.everywhere = everywhere[word]
			table[i] = append(table[i], u)
		}
	}
	return table, err
}
