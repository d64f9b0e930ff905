package count

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/value/wide"
)

// uses counts each word in each group, with what the measures need to know of its
// documents. Without --group-field there is one group, whose key is empty.
func (c counting) uses(stage engine.StageID) *engine.Dataset {
	labelling := wordcount.Labelling{Documents: c.countsDocuments(), Census: c.needsCensus(), Shares: c.Dispersion}
	if c.Groups.IsSet() {
		labelling.Label = func(label []byte, document *input.Document) ([]byte, bool) {
			return c.Groups.AppendKey(label, document), true
		}
	}
	return wordcount.CountByLabel(c.job, stage, c.Grams, labelling)
}

func (o *Options) groupKeySize(label []byte) int {
	if !o.Groups.IsSet() {
		return 0
	}
	return groups.KeySize(label)
}

// sumUses returns each word that is kept with its amounts, where there are no groups.
func (c counting) sumUses(stage engine.StageID, uses *engine.Dataset, sizes *census) *engine.Dataset {
	return uses.Then(stage, wordcount.Summed, func(t *engine.Task, in *engine.Records) error {
		run := t.NewRun()
		defer run.Close()
		c.eachUse(in, sizes, func(word, _, amounts []byte) { run.Add(word, amounts) })
		return nil
	})
}

// eachUse gives visit the amounts of each word in each group that keeps it.
func (c counting) eachUse(in *engine.Records, sizes *census, visit func(word, group, amounts []byte)) {
	u := use{Options: &c.Options, sizes: sizes}
	var amounts []byte
	for in.NextGroup() {
		word, _ := codec.CutText(in.Group())
		if len(word) == 0 || !c.lists(word) {
			continue
		}
		label := func() []byte { return in.Key()[len(in.Group()):] }
		for more := in.NextInGroup(); more; {
			u.begin(word, label())
			for ; more && bytes.HasPrefix(label(), u.group); more = in.NextInGroup() {
				u.add(label(), in.Value())
			}
			if u.count >= c.MinCount && c.allows(u.documents, u.groupDocuments) {
				amounts = u.appendAmounts(amounts[:0])
				visit(word, u.group, amounts)
			}
		}
	}
}

// use adds up the records of one word in one group.
type use struct {
	*Options
	sizes *census // nil if nothing needs it

	group                     []byte
	length                    int
	groupDocuments, groupSize uint64

	count, documents uint64
	cut              []share // the documents that came in pieces
	excess           wide.Uint
}

// share is a word's count in a document, and the size of that.
type share struct{ count, size uint64 }

func (u *use) begin(word, label []byte) {
	u.group = append(u.group[:0], label[:u.groupKeySize(label)]...)
	u.count, u.documents, u.cut, u.excess = 0, 0, u.cut[:0], wide.Uint{}
	if u.sizes != nil {
		u.length = wordcount.GramLength(word)
		u.groupDocuments, u.groupSize = u.sizes.of(u.group, u.length)
	}
}

func (u *use) add(label, value []byte) {
	switch id := label[len(u.group):]; {
	case !u.countsDocuments():
		u.count += wordcount.Amount(value)
	case wordcount.AreShares(id): // these come last, so the count is whole
		for count, size := range wordcount.ReadShares(value) {
			u.addExcess(share{count, size})
		}
	default:
		count, documents := wordcount.ReadSpread(id, value)
		u.count, u.documents = u.count+count, u.documents+documents
		if u.Dispersion && len(id) > 0 {
			_, size := u.sizes.of(label, u.length)
			u.cut = append(u.cut, share{count, size})
		}
	}
}

// addExcess adds how far a document's part of the word is above its part of the text,
// with both multiplied out. The parts each add up to 1, so what is above equals what is
// below, and DP needs no look at the documents that lack the word.
func (u *use) addExcess(s share) {
	observed, expected := wide.Product(s.count, u.groupSize), wide.Product(s.size, u.count)
	if expected.Less(observed) {
		u.excess = u.excess.Plus(observed.Minus(expected))
	}
}

func (u *use) appendAmounts(amounts []byte) []byte {
	amounts = wordcount.AppendAmount(amounts, u.count)
	if u.Documents {
		amounts = wordcount.AppendAmount(amounts, u.documents)
	}
	if u.PerMillion {
		amounts = appendFraction(amounts, perMillion(u.count, u.groupSize))
	}
	if u.Dispersion {
		for _, s := range u.cut {
			u.addExcess(s)
		}
		amounts = appendFraction(amounts, u.excess.Float()/wide.Product(u.count, u.groupSize).Float())
	}
	return amounts
}
