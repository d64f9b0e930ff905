// Package compare finds the words that set each group of documents apart from
// the others, by Dunning's log-likelihood, and can show them in an HTML page.
package compare

import (
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

// Options say what is compared and which rows are written.
type Options struct {
	Rule  *words.Rule
	Input input.Options

	Top          int      // words for each group; 0 is all
	Words        []string // in place of the top words
	MinDocuments uint64
	HTML         string // the page's path
}

// comparison is one run of the job.
type comparison struct {
	Options
	job    *engine.Job
	corpus *groups.Corpus

	uses   *engine.Dataset // see useKey
	groups []*group        // by name
	byName map[string]*group
	words  uint64 // in all groups
}

type group struct {
	name             string
	words, documents uint64
}

// Run compares the groups that the arguments name, and writes the result.
func Run(job *engine.Job, arguments []string, options Options) (err error) {
	c := &comparison{Options: options, job: job}
	if err := wordcount.AgreeOnRule(job, c.Rule); err != nil {
		return err
	}
	if c.HTML != "" {
		c.Input.SpoolFolder = job.Tmp() // the page needs a second reading
	}
	if err := c.checkPagePath(); err != nil {
		return err
	}
	if c.corpus, err = groups.List(job, arguments, c.Input); err != nil {
		return err
	}
	c.foldWords()
	c.uses = c.countUses().Keep()
	if err := c.measureGroups(); err != nil {
		return err
	}
	if c.HTML != "" {
		if err := c.writePage(); err != nil {
			return err
		}
	}
	if len(c.Words) > 0 {
		return c.writeChosen()
	}
	return c.writeTop()
}

// foldWords puts the chosen words in the form in which the text's are counted.
func (c *comparison) foldWords() {
	scanner, written := c.Rule.NewScanner(), c.Words
	c.Words = nil
	for _, word := range written {
		var found []string
		for part := range scanner.Words([]byte(word)) {
			found = append(found, string(part))
		}
		if len(found) != 1 {
			c.job.LogOnce().Warn().Msgf("%q is a stop word or not one word, so it is never counted; "+
				"the word rule makes %q of it", word, found)
			found = []string{c.Rule.Fold(word)}
		}
		c.Words = append(c.Words, found[0])
	}
}

func (c *comparison) measureGroups() error {
	sizes, err := c.usesOf([]string{""})
	if err != nil {
		return err
	}
	c.byName = map[string]*group{}
	var empty []string
	for _, size := range sizes {
		if size.count == 0 {
			empty = append(empty, size.group)
			continue
		}
		g := &group{size.group, size.count, size.documents}
		c.groups, c.byName[g.name], c.words = append(c.groups, g), g, size.everywhere
	}
	if len(c.groups) < 2 {
		return fault.Usagef("compare needs at least two groups with words in them, and found %d; %s",
			len(c.groups), c.corpus.Advice())
	}
	if len(empty) > 0 {
		c.job.LogOnce().Warn().Msgf("groups with no words are left out: %q (%d in all)",
			empty[:min(len(empty), 5)], len(empty))
	}
	return nil
}

var schema = output.Schema{Header: true, Columns: []output.Column{
	{Name: "group", Type: output.Text}, {Name: "word", Type: output.Text},
	{Name: "count", Type: output.Int}, {Name: "documents", Type: output.Int},
	{Name: "per_document", Type: output.Float}, {Name: "g2", Type: output.Float},
	{Name: "per_million", Type: output.Float}, {Name: "log_ratio", Type: output.Float},
}}

func (c *comparison) writeRow(out *output.Rows, u use) {
	t := c.table(u)
	out.String(u.group)
	out.String(u.word)
	out.Int(int64(u.count))
	out.Int(int64(u.documents))
	out.Float(float64(u.count) / float64(c.byName[u.group].documents))
	out.Float(t.logLikelihood())
	out.Float(t.perMillion())
	if u.everywhere == 0 {
		out.Null()
	} else {
		out.Float(t.logRatio())
	}
	out.EndRow()
}

func (c *comparison) writeTop() error {
	return c.keyWords(c.Top).Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		eachLeading(in, c.Top, func() { c.writeRow(out, rankedUse(in.Key(), in.Value())) })
		return nil
	})
}

func (c *comparison) writeChosen() error {
	chosen, err := c.chosenUses(c.Words, c.groups)
	if err != nil {
		return err
	}
	return c.job.WriteRows(schema, func(out *output.Rows) error {
		for _, u := range slices.Concat(chosen...) {
			c.writeRow(out, u)
		}
		return nil
	})
}

// eachLeading visits the first n records of each group, or all if n is 0.
func eachLeading(in *engine.Records, n int, visit func()) {
	for in.NextGroup() {
		for seen := 0; (n == 0 || seen < n) && in.NextInGroup(); seen++ {
			visit()
		}
	}
}

// broadcastLeading gives every rank the first n records of each group.
func broadcastLeading(stage engine.StageID, data *engine.Dataset, n int, receive func(key, value []byte)) error {
	return data.Then(stage, engine.Order{}, func(t *engine.Task, in *engine.Records) error {
		eachLeading(in, n, func() { t.Emit(in.Key(), in.Value()) })
		return nil
	}).Broadcast(nil, func(key, value []byte) error {
		receive(key, value)
		return nil
	})
}
