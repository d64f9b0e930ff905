// Package stats gives the count, sum, mean, least and greatest of a column's
// numbers for each key.
package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rankfold/rankfold/internal/decimal"
	"github.com/rankfold/rankfold/internal/jobs/cells"
	"github.com/rankfold/rankfold/internal/table"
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
// exact. A value is counted with its first term.
type summary struct {
	count    int64
	sum      decimal.Sum
	min, max float64
}

func noValues() summary { return summary{min: math.Inf(1), max: math.Inf(-1)} }

func combine(total, more summary) summary {
	total.count, total.sum = total.count+more.count, total.sum.Plus(more.sum)
	if more.min < total.min {
		total.min = more.min
	}
	if more.max > total.max {
		total.max = more.max
	}
	return total
}

// Run runs the job.
func (p Program) Run(d *mapreduce.Driver) error {
	input, err := mapreduce.OpenTable(d, d.Args(), mapreduce.TableOptions{Need: append(slices.Clone(p.Keys), p.Value), Only: true})
	if err != nil {
		return err
	}
	keys, value := input.Needed()[:len(p.Keys)], input.Needed()[len(p.Keys)]
	return mapreduce.Job[[]byte, summary]{
		Input: input,
		NewMapper: func(_ *mapreduce.Task, emit func([]byte, summary)) (func(mapreduce.Record) error, error) {
			m := &mapper{keys: keys, value: value, name: input.Columns()[value], missing: p.Missing, emit: emit}
			return m.add, nil
		},
		Combine:    combine,
		KeyCodec:   mapreduce.Codec[[]byte]{Group: func(key []byte) int { return len(key) - 1 }},
		NewReducer: p.newReducer,
		Columns: append(cells.TextColumns(input.Columns(), keys), mapreduce.Int("count"),
			mapreduce.Float("sum"), mapreduce.Float("mean"), mapreduce.Float("min"), mapreduce.Float("max")),
	}.Run(d)
}

type mapper struct {
	keys    []int
	value   int
	name    string
	missing cells.Missing
	emit    func([]byte, summary)

	key    []byte
	number decimal.Number
}

func (m *mapper) add(record mapreduce.Record) error {
	row := record.Row()
	m.key = append(cells.AppendKey(m.key[:0], row, m.keys), 0)
	cell := row.Trimmed(m.value)
	err := m.number.Parse(cell, decimal.Mark(row.DecimalMark(m.value)))
	if m.missing.Has(cell) || err != nil && (cells.Missing{"NA", "NULL"}).Has(cell) {
		m.emit(m.key, noValues())
		return nil
	}
	if err != nil {
		return m.refuse(row, err)
	}
	nearest := m.number.Float()
	if math.Abs(nearest) > math.MaxFloat64 {
		return m.refuse(row, errTooLarge)
	}
	band, term := m.number.Term(0)
	m.key[len(m.key)-1] = byte(band)
	m.emit(m.key, summary{1, term, nearest, nearest})
	for i := 1; i < m.number.Terms(); i++ {
		further := noValues()
		band, further.sum = m.number.Term(i)
		m.key[len(m.key)-1] = byte(band)
		m.emit(m.key, further)
	}
	return nil
}

var errTooLarge = errors.New("is too large for a 64-bit float")

func (m *mapper) refuse(row mapreduce.Row, cause error) error {
	if errors.Is(cause, decimal.ErrSyntax) {
		cause = fmt.Errorf("%w; if it stands for no value, name it with --missing", cause)
	}
	return row.Errorf("%s in column %q %w", table.Quote(row.Trimmed(m.value)), m.name, cause)
}

func (p Program) newReducer(_ *mapreduce.Task, out *mapreduce.Rows) (func(*mapreduce.Group[[]byte, summary]) error, error) {
	var key cells.Key
	var all summary
	var total decimal.Total
	addBand := func(bandKey []byte, band summary) bool {
		all = combine(all, band)
		total.Add(decimal.Band(bandKey[len(bandKey)-1]), band.sum)
		return true
	}
	return func(group *mapreduce.Group[[]byte, summary]) error {
		key.Decode(group.Key(), len(p.Keys))
		all, total = noValues(), decimal.Total{}
		group.All()(addBand)
		key.Write(out)
		out.Int(all.count)
		if all.count == 0 {
			for range 4 {
				out.Null()
			}
		} else {
			sum := total.Over(1)
			if math.IsInf(sum, 0) {
				return fmt.Errorf("the sum for %s %w", table.Quote(key.Cells[0]), errTooLarge)
			}
			out.Float(sum)
			out.Float(total.Over(all.count))
			out.Float(all.min)
			out.Float(all.max)
		}
		out.End()
		return nil
	}, nil
}
