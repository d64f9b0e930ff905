// Package count is the word count.
package count

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/ngram"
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
	if err := wordcount.AgreeOnRule(job, options.Rule); err != nil {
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
	return c.write(c.words(), rankedStage, columns)
}

// counting is one run of the job.
type counting struct {
	job    *engine.Job
	plan   *input.Plan
	device *offload.GPU
	Options
}

// words returns each word with its count.
func (c counting) words() *engine.Dataset {
	switch {
	case c.GPU.Mode() == offload.Sum:
		return c.job.Map(wordsStage, c.plan, wordcount.Summed, c.newMatrixMapper)
	case c.device != nil:
		return c.job.Map(wordsStage, c.plan, wordcount.Summed, c.newDeviceMapper)
	}
	return wordcount.Words(c.job, wordsStage, c.plan, c.Rule, c.Ngram)
}

// wordsWithDocuments returns each word with its count and its number of documents.
func (c counting) wordsWithDocuments() *engine.Dataset {
	spread := wordcount.MapDocuments(c.job, spreadStage, c.plan, c.Rule, c.Ngram, wordcount.ByWord, func(t *engine.Task) wordcount.DocumentSink { return wordcount.NewSpreadSink(t) })
	return spread.Then(spreadTotalsStage, wordcount.Summed, func(t *engine.Task, in *engine.Records) error {
		run := t.NewRun()
		defer run.Close()
		var value []byte
		for in.NextGroup() {
			var count, documents uint64
			for in.NextInGroup() {
				n, more := wordcount.ReadSpread(in.Key()[len(in.Group()):], in.Value())
				count, documents = count+n, documents+more
			}
			word, _ := codec.CutText(in.Group())
			value = wordcount.AppendAmount(wordcount.AppendAmount(value[:0], count), documents)
			run.Add(word, value)
		}
		return nil
	})
}

// write makes a row of each word and its amounts.
func (c counting) write(counts *engine.Dataset, ranking engine.StageID, columns []output.Column) error {
	schema := output.Schema{Columns: columns}
	if c.Top == 0 && !c.ByCount {
		return counts.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
			for in.Next() {
				if wordcount.Amount(in.Value()) >= c.MinCount {
					writeRow(out, in.Key(), in.Value())
				}
			}
			return nil
		})
	}
	byCount := wordcount.Ranked(ranking, counts, c.MinCount, c.Top)
	return byCount.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for place := in.Before(); (c.Top == 0 || place < c.Top) && in.Next(); place++ {
			writeRow(out, wordcount.RankedWord(in.Key()), in.Value())
		}
		return nil
	})
}

func writeRow(out *output.Rows, word, amounts []byte) {
	out.Text(word)
	for ; len(amounts) > 0; amounts = amounts[wordcount.AmountSize:] {
		out.Int(int64(wordcount.Amount(amounts)))
	}
	out.EndRow()
}
