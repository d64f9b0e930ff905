// Package stats gives the count, sum, mean, least and greatest of a column's
// numbers for each key.
package stats

import (
	"fmt"
	"math"
	"slices"

	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/internal/value/decimal"
	"github.com/rankfold/rankfold/mapreduce"
)

// Program is the job, over the command line's inputs.
type Program struct {
	Keys    []string
	Value   string
	Missing cells.Missing // besides empty, NA and NULL
}

// summary describes the values of one key, or rather their terms in one
// decimal.Band, which is the key's last byte. That keeps it small and the sum
// exact. Band 0 has the count, the least and the greatest.
type summary struct {
	count    int64
	sum      decimal.Sum
	min, max float64
}

func noValues() summary { return summary{min: math.Inf(1), max: math.Inf(-1)} }

func (s *summary) add(more *summary) {
	s.count, s.sum = s.count+more.count, s.sum.Plus(more.sum)
	s.min, s.max = min(s.min, more.min), max(s.max, more.max)
}

func combine(total, more summary) summary {
	total.add(&more)
	return total
}

// Run runs the job.
func (p Program) Run(d *mapreduce.Driver) error {
	input, err := mapreduce.OpenTable(d, d.Args(),
		mapreduce.TableOptions{Need: append(slices.Clone(p.Keys), p.Value), Only: true})
	if err != nil {
		return err
	}
	keys, value := input.Needed()[:len(p.Keys)], input.Needed()[len(p.Keys)]
	return mapreduce.Job[[]byte, summary]{
		Input: input,
		NewMapper: func(task *mapreduce.Task, emit func([]byte, summary)) (func(mapreduce.Record) error, error) {
			m, err := mapreduce.Keep(task, func() (*mapper, error) {
				return &mapper{keys: keys, value: value, name: input.ColumnNames()[value], missing: p.Missing, emit: emit,
					recent: cache{room: cacheRoom(d.MemoryLimit())}, columns: make([]record.Batch, len(keys))}, nil
			})
			return m.add, err
		},
		Combine:     combine,
		GroupPrefix: func(key []byte) int { return len(key) - 1 },
		NewReducer: func(_ *mapreduce.Task, out *mapreduce.Rows) (func(*mapreduce.Group[[]byte, summary]) error, error) {
			return (&reducer{out, cells.NewKey(cells.Columns(input, keys))}).reduce, nil
		},
		Columns: append(cells.Columns(input, keys), mapreduce.Int("count"),
			mapreduce.Float("sum"), mapreduce.Float("mean"), mapreduce.Float("min"), mapreduce.Float("max")),
	}.Run(d)
}

type reducer struct {
	out *mapreduce.Rows
	key *cells.Key
}

func (r *reducer) reduce(group *mapreduce.Group[[]byte, summary]) error {
	r.key.Decode(group.Key())
	all, total := noValues(), decimal.Total{}
	for bandKey, band := range group.All() {
		all.count, all.min, all.max = all.count+band.count, min(all.min, band.min), max(all.max, band.max)
		total.Add(decimal.Band(bandKey[len(bandKey)-1]), band.sum)
	}
	r.key.Write(r.out)
	r.out.Int(all.count)
	if all.count == 0 {
		for range 4 {
			r.out.Null()
		}
	} else {
		sum := total.Over(1)
		if math.IsInf(sum, 0) {
			return fmt.Errorf("the sum for %s %w", record.Quote(r.key.Cell(0)), errTooLarge)
		}
		r.out.Float(sum)
		r.out.Float(total.Over(all.count))
		r.out.Float(all.min)
		r.out.Float(all.max)
	}
	r.out.End()
	return nil
}
