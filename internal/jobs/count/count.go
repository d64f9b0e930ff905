// Package count is the word count, and the first pass of other word jobs.
package count

import (
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/offload"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/ngram"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// Options say what is counted and which rows are written.
type Options struct {
	Rule  *words.Rule
	Input input.Options
	Ngram ngram.Options

	MinCount   uint64
	Top        int64 // 0 keeps every word
	ByCount    bool  // the most frequent first, as with Top
	Documents  bool
	ByDocument bool

	GPU offload.Request
}

// Run counts the words of the inputs and writes the result.
func Run(job *engine.Job, inputs []string, options Options) error {
	if err := AgreeOnRule(job, options.Rule); err != nil {
		return err
	}
	plan, err := job.List(inputs, options.Input)
	if err != nil {
		return err
	}
	return counting{job: job, plan: plan, Options: options}.withGPU(counting.run)
}

func (c counting) run() error {
	if c.ByDocument {
		return c.writeByDocument()
	}
	columns := []output.Column{{Name: "word", Type: output.Text}, {Name: "count", Type: output.Int}}
	if c.Documents {
		columns = append(columns, output.Column{Name: "documents", Type: output.Int})
		return c.write(c.wordsWithDocuments(), spreadRankedStage, columns)
	}
	return c.write(c.words(wordsStage), rankedStage, columns)
}

// Words returns each word of a plan's contexts with its amount, in the order Summed.
func Words(
	job *engine.Job, stage engine.StageID, plan *input.Plan, rule *words.Rule, context segment.Kind,
) *engine.Dataset {
	options := Options{Rule: rule, Ngram: ngram.Options{N: 1, Context: context}}
	return counting{job: job, plan: plan, Options: options}.words(stage)
}

// counting is one run of the job.
type counting struct {
	job    *engine.Job
	plan   *input.Plan
	device *offload.GPU
	Options
}

// AgreeOnRule catches a list of stop words that is not the same on every rank.
func AgreeOnRule(job *engine.Job, rule *words.Rule) error {
	rules, err := cluster.AllGatherValues(job.Context(), job.Comm(), xxh3.HashString(rule.Fingerprint()))
	if err == nil && len(slices.Compact(rules)) > 1 {
		return errors.New("the ranks read different words from --stopwords; name a regular file that is the same on every host")
	}
	return err
}

// write makes a row of each word and its amounts.
func (c counting) write(counts *engine.Dataset, ranking engine.StageID, columns []output.Column) error {
	schema := output.Schema{Columns: columns}
	if c.Top == 0 && !c.ByCount {
		return counts.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
			for in.Next() {
				if Amount(in.Value()) >= c.MinCount {
					writeRow(out, in.Key(), in.Value())
				}
			}
			return nil
		})
	}
	byCount := ranked(ranking, counts, c.MinCount, c.Top)
	return byCount.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for place := in.Before(); (c.Top == 0 || place < c.Top) && in.Next(); place++ {
			writeRow(out, rankedWord(in.Key()), in.Value())
		}
		return nil
	})
}

func writeRow(out *output.Rows, word, amounts []byte) {
	out.Text(word)
	for ; len(amounts) > 0; amounts = amounts[amountSize:] {
		out.Int(int64(Amount(amounts)))
	}
	out.EndRow()
}
