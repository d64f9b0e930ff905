package count

import (
	"math"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
)

// columns names a row's word and its amounts. A fraction is held as its bits.
func (o *Options) columns() []output.Column {
	columns := []output.Column{{Name: "word", Type: output.Text}, {Name: "count", Type: output.Int}}
	if o.Documents {
		columns = append(columns, output.Column{Name: "documents", Type: output.Int})
	}
	if o.PerMillion {
		columns = append(columns, output.Column{Name: "per_million", Type: output.Float})
	}
	if o.Dispersion {
		columns = append(columns, output.Column{Name: "dispersion", Type: output.Float})
	}
	return columns
}

func (o *Options) writeRow(out *output.Rows, word, amounts []byte) {
	out.Text(word)
	out.Int(int64(wordcount.Amount(amounts)))
	amounts = amounts[wordcount.AmountSize:]
	if o.Documents {
		out.Int(int64(wordcount.Amount(amounts)))
		amounts = amounts[wordcount.AmountSize:]
	}
	for ; len(amounts) > 0; amounts = amounts[wordcount.AmountSize:] {
		out.Float(math.Float64frombits(wordcount.Amount(amounts)))
	}
	out.EndRow()
}

func appendFraction(amounts []byte, x float64) []byte {
	return wordcount.AppendAmount(amounts, math.Float64bits(x))
}

func perMillion(count, total uint64) float64 { return float64(count) * 1e6 / float64(total) }

// needsEveryCount reports whether the rows depend on more than the highest counts.
func (o *Options) needsEveryCount() bool {
	return o.PerMillion || o.Dispersion || o.limitsDocuments() || o.VocabFile != ""
}

func (o *Options) countsDocuments() bool { return o.Documents || o.Dispersion || o.limitsDocuments() }

func (c counting) writeMeasured() error {
	if !c.countsDocuments() {
		counts, err := c.measure(c.counts(plainWay))
		if err != nil {
			return err
		}
		return c.write(counts, rankedStage)
	}
	uses := c.uses(spreadStage).Independent()
	sizes, err := c.takeCensus(uses)
	defer sizes.close()
	if err != nil {
		return err
	}
	if c.Dispersion && sizes.hasOneDocument() {
		c.job.LogOnce().Warn().Msg("--dispersion compares documents, and the input is only one, so every value is 0; " +
			"give its parts as files or records")
	}
	return c.write(c.sumUses(spreadTotalsStage, uses, sizes), spreadRankedStage)
}

// measure keeps the listed words of plain counts, and adds their rates.
func (c counting) measure(counts *engine.Dataset) (_ *engine.Dataset, err error) {
	var totals []int64 // by length
	if c.PerMillion {
		totals, err = c.sumOver(totalsStage, counts.Keep(), c.Lengths.Longest()+1, func(in *engine.Records, sums []int64) {
			for in.Next() {
				sums[wordcount.GramLength(in.Key())] += int64(wordcount.Amount(in.Value()))
			}
		})
	}
	return counts.Then(measuredStage, wordcount.Summed, func(t *engine.Task, in *engine.Records) error {
		run := t.NewRun()
		defer run.Close()
		var amounts []byte
		for in.Next() {
			count := wordcount.Amount(in.Value())
			if count < c.MinCount || !c.lists(in.Key()) {
				continue
			}
			amounts = wordcount.AppendAmount(amounts[:0], count)
			if c.PerMillion {
				amounts = appendFraction(amounts, perMillion(count, uint64(totals[wordcount.GramLength(in.Key())])))
			}
			run.Add(in.Key(), amounts)
		}
		return nil
	}), err
}

// sumOver returns so many sums over all ranks, of what add finds in each range of a kept dataset.
func (c counting) sumOver(
	stage engine.StageID, data *engine.Dataset, size int, add func(in *engine.Records, sums []int64),
) ([]int64, error) {
	own := make([]int64, size)
	err := data.Each(stage, func(_ *engine.Task, in *engine.Records) error {
		sums := make([]int64, size)
		add(in, sums)
		for i, sum := range sums {
			atomic.AddInt64(&own[i], sum)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.job.Comm().Sum(c.job.Context(), own...)
}
