// Package count is the word count.
package count

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// Options say what is counted and which rows are written.
type Options struct {
	wordcount.Grams // Run fills in its plan
	Input           input.Options

	MinCount   uint64
	Top        int64 // 0 keeps every word
	ByCount    bool  // the most frequent first, as with Top
	Documents  bool
	ByDocument bool
	Groups     groups.ByField

	MinDocuments, MaxDocuments DocumentLimit
	VocabFile                  string

	PerMillion, Dispersion bool
	TFIDF                  bool // with ByDocument

	GPU offload.Request
}

// Run counts the words of the inputs and writes the result.
func Run(job *engine.Job, inputs []string, options Options) (err error) {
	c := counting{job: job, Options: options}
	if c.VocabFile != "" {
		c.listed = numbers.NewLexicon(job.Memory(), job.Memory().Limit()/2)
		defer c.listed.Close()
		if err := c.readVocabFile(); err != nil {
			return err
		}
	}
	c.Input.ParquetInBulk = c.GPU.IsPossible() && c.Lengths.Longest() == 1
	if c.Plan, err = job.List(inputs, c.Input); err != nil {
		return err
	}
	return c.withGPU(counting.run)
}

// counting is one run of the job.
type counting struct {
	job    *engine.Job
	listed *numbers.Lexicon // the words of --vocab, or nil
	Options
}

func (c counting) run() error {
	if c.Groups.IsSet() {
		return c.writeByGroup()
	}
	if c.ByDocument {
		return c.writeByDocument()
	}
	if c.needsEveryCount() {
		return c.writeMeasured()
	}
	counts, way, err := c.pruned()
	if err != nil {
		return err
	}
	if counts == nil {
		counts = c.counts(plainWay)
	}
	if c.Documents {
		return c.write(counts, way.stage(spreadRankedStage))
	}
	return c.write(counts, way.stage(rankedStage))
}

// counts returns each word with its amounts.
func (c counting) counts(way wayIDs) *engine.Dataset {
	if c.Documents {
		return c.sumUses(way.stage(spreadTotalsStage), way.mark(c.uses(way.stage(spreadStage))), nil)
	}
	return way.mark(wordcount.Count(c.job, way.stage(wordsStage), c.Grams))
}

// mark keeps the plain way's saved work whether or not a run first tries to prune.
func (way wayIDs) mark(counts *engine.Dataset) *engine.Dataset {
	if way == plainWay {
		return counts.Independent()
	}
	return counts
}

// write makes a row of each word and its amounts.
func (c counting) write(counts *engine.Dataset, ranking engine.StageID) error {
	schema := output.Schema{Columns: c.columns()}
	if c.Top == 0 && !c.ByCount {
		return counts.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
			for in.Next() {
				if wordcount.Amount(in.Value()) >= c.MinCount {
					c.writeRow(out, in.Key(), in.Value())
				}
			}
			return nil
		})
	}
	byCount := wordcount.Ranked(ranking, counts, c.MinCount, c.Top)
	return byCount.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for place := in.Before(); (c.Top == 0 || place < c.Top) && in.Next(); place++ {
			c.writeRow(out, wordcount.RankedWord(in.Key()), in.Value())
		}
		return nil
	})
}
