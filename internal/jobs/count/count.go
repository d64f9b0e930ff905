// Package count is the word count.
package count

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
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
	options.Plan = plan
	return counting{job: job, Options: options}.withGPU(counting.run)
}

// counting is one run of the job.
type counting struct {
	job    *engine.Job
	device *offload.GPU
	Options
}

func (c counting) run() error {
	if c.Groups.IsSet() {
		return c.writeByGroup()
	}
	if c.ByDocument {
		return c.writeByDocument()
	}
	counts, way, err := c.pruned()
	if err != nil {
		return err
	}
	if counts == nil {
		counts = c.counts(plainWay)
	}
	columns := []output.Column{{Name: "word", Type: output.Text}, {Name: "count", Type: output.Int}}
	if c.Documents {
		columns = append(columns, output.Column{Name: "documents", Type: output.Int})
		return c.write(counts, way.stage(spreadRankedStage), columns)
	}
	return c.write(counts, way.stage(rankedStage), columns)
}

// counts returns each word with its amounts.
func (c counting) counts(way wayIDs) *engine.Dataset {
	switch {
	case c.Documents:
		return c.countsWithDocuments(way)
	case c.GPU.Mode() == offload.Sum:
		return c.job.Map(wordsStage, c.Plan, wordcount.Summed, c.newMatrixMapper)
	case c.device != nil:
		return c.job.Map(wordsStage, c.Plan, wordcount.Summed, c.newDeviceMapper)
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

func (c counting) countsWithDocuments(way wayIDs) *engine.Dataset {
	spread := wordcount.CountByLabel(c.job, way.stage(spreadStage), c.Grams, wordcount.Labelling{Documents: true})
	return way.mark(spread).Then(way.stage(spreadTotalsStage), wordcount.Summed, func(t *engine.Task, in *engine.Records) error {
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
