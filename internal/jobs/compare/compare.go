// Package compare finds the words that set each group of documents apart from
// the others, by Dunning's log-likelihood, and can show them in an HTML page.
package compare

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/pages"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/ngram"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// Options say what is compared and which rows are written.
type Options struct {
	Rule  *words.Rule
	Input input.Options
	Bins  *groups.ByField // nil without --bin

	Ngram   ngram.Lengths // one length
	Context segment.Kind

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

	queries []query // of Words
	all     *counts // nil if only chosen phrases are wanted
	chosen  *counts // those that have the queries
}

// Run compares the groups that the arguments name, and writes the result.
func Run(job *engine.Job, arguments []string, options Options) (err error) {
	c := &comparison{Options: options, job: job}
	if c.HTML != "" {
		c.Input.SpoolFolder = job.Tmp() // the page needs a second reading
		c.Input.SplitsAreSeen = true    // by the sample of contexts
	}
	if err := pages.CheckPath(job, c.HTML); err != nil {
		return err
	}
	if c.corpus, err = groups.List(job, arguments, c.Input); err != nil {
		return err
	}
	if err := c.count(); err != nil {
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

func (c *comparison) count() (err error) {
	c.queries = c.parseWords()
	needsSearch := len(c.queries) > 0 && (c.Ngram.Longest() > 1 || !arePlainWords(c.queries))
	if !needsSearch || c.HTML != "" {
		if c.all, err = c.countAll(); err != nil {
			return err
		}
	}
	c.chosen = c.all
	if needsSearch {
		if c.chosen, err = c.countChosen(c.queries); err != nil {
			return err
		}
	}
	if empty := c.chosen.empty; len(empty) > 0 {
		c.job.LogOnce().Warn().Msgf("groups with no %s are left out: %q (%d in all)",
			c.chosen.unit(), empty[:min(len(empty), 5)], len(empty))
	}
	return nil
}

// groupOf returns the key of a document's group, or "" if it is left out.
func (c *comparison) groupOf(document *input.Document) string {
	if c.Bins != nil {
		return string(c.Bins.AppendKey(nil, document))
	}
	return c.corpus.Of(document)
}

func (c *comparison) nameOf(key string) string {
	if c.Bins != nil {
		return string(groups.Name([]byte(key)))
	}
	return key
}

var schema = output.Schema{Header: true, Columns: []output.Column{
	{Name: "group", Type: output.Text}, {Name: "word", Type: output.Text},
	{Name: "count", Type: output.Int}, {Name: "documents", Type: output.Int},
	{Name: "per_document", Type: output.Float}, {Name: "g2", Type: output.Float},
	{Name: "per_million", Type: output.Float}, {Name: "log_ratio", Type: output.Float},
}}

func (c *counts) writeRow(out *output.Rows, u use) {
	g, t := c.byKey[u.group], c.table(u)
	out.String(g.name)
	out.String(u.word)
	out.Int(int64(u.count))
	out.Int(int64(u.documents))
	out.Float(float64(u.count) / float64(g.documents))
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
		eachLeading(in, each(c.Top), func() { c.all.writeRow(out, rankedUse(in.Key(), in.Value())) })
		return nil
	})
}

func (c *comparison) writeChosen() error {
	useOf, err := c.chosen.lookUp(c.queries)
	if err != nil {
		return err
	}
	return c.job.WriteRows(schema, func(out *output.Rows) error {
		for _, g := range c.chosen.groups {
			for _, q := range c.queries {
				c.chosen.writeRow(out, useOf(q, g))
			}
		}
		return nil
	})
}

// quota says how many records of a group are wanted; 0 is all.
type quota func(group []byte) int

func each(n int) quota { return func([]byte) int { return n } }

// eachLeading visits the first records of each group.
func eachLeading(in *engine.Records, wanted quota, visit func()) {
	for in.NextGroup() {
		n := wanted(in.Group())
		for seen := 0; (n == 0 || seen < n) && in.NextInGroup(); seen++ {
			visit()
		}
	}
}

// broadcastLeading gives every rank the first records of each group.
func broadcastLeading(stage engine.StageID, data *engine.Dataset, wanted quota, receive func(key, value []byte)) error {
	return data.Then(stage, engine.Order{}, func(t *engine.Task, in *engine.Records) error {
		eachLeading(in, wanted, func() { t.Emit(in.Key(), in.Value()) })
		return nil
	}).Broadcast(nil, func(key, value []byte) error {
		receive(key, value)
		return nil
	})
}
