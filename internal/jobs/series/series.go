// Package series sorts a table's rows by key and then by one more column: a
// secondary sort, in which the engine does the ordering and no reducer holds a row.
package series

import (
	"slices"

	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/mapreduce"
)

// Program is the job, over the command line's inputs.
type Program struct {
	Keys       []string
	Order      string
	OrderAs    string // number, time or text; "" decides from the first cells
	TimeFormat string
	Descending bool
	Missing    cells.Missing // order cells that count as empty
}

// Check refuses flags that are wrong whatever the input.
func (p Program) Check() error {
	_, err := p.statedOrder()
	return err
}

// Run runs the job.
func (p Program) Run(d *mapreduce.Driver) error {
	order, err := p.statedOrder()
	if err != nil {
		return err
	}
	input, err := mapreduce.OpenTable(d, d.Args(), mapreduce.TableOptions{Need: append(slices.Clone(p.Keys), p.Order)})
	if err != nil {
		return err
	}
	names, keys := input.ColumnNames(), input.Needed()[:len(p.Keys)]
	order.column = input.Needed()[len(p.Keys)]
	order.name = names[order.column]
	if err := order.settle(d, input); err != nil {
		return err
	}
	inKey := make([]int, len(names))
	for column := range inKey {
		inKey[column] = slices.Index(keys, column)
	}
	return mapreduce.Job[[]byte, []byte]{
		Input: input,
		NewMapper: func(_ *mapreduce.Task, emit func(key, value []byte)) (func(mapreduce.Record) error, error) {
			m := &mapper{keys: keys, others: cells.Others(len(names), keys), order: order, emit: emit}
			return m.add, nil
		},
		GroupPrefix: func(key []byte) int { return cells.KeyLength(key, len(keys)) },
		Leads:       noRowLeads,
		NewReducer: func(_ *mapreduce.Task, out *mapreduce.Rows) (func(*mapreduce.Group[[]byte, []byte]) error, error) {
			return (&reducer{out, cells.NewKey(cells.Columns(input, keys)), inKey}).reduce, nil
		},
		Columns: cells.Columns(input, cells.Others(len(names), nil)),
	}.Run(d)
}

// noRowLeads lets a big key be cut anywhere, since no row needs another. Having
// Leads also puts a mark in each key, which checkpoints hold.
func noRowLeads([]byte) bool { return false }

type mapper struct {
	keys, others []int
	order        order
	emit         func(key, value []byte)
	key, value   []byte
}

func (m *mapper) add(record mapreduce.Record) (err error) {
	row := record.Row()
	if m.key, err = m.order.appendKey(cells.AppendKey(m.key[:0], row, m.keys), row); err != nil {
		return err
	}
	value := m.value[:0]
	for _, column := range m.others {
		switch {
		case row.IsNull(column):
			value = cells.AppendNull(value)
		case column == m.order.column:
			value = cells.Append(value, row.Trimmed(column))
		default:
			value = cells.Append(value, row.Cell(column))
		}
	}
	m.value = value
	m.emit(m.key, value)
	return nil
}

// reducer puts the key's cells back among the others.
type reducer struct {
	out   *mapreduce.Rows
	key   *cells.Key
	inKey []int // by column: which cell of the key it is, or -1
}

func (r *reducer) reduce(group *mapreduce.Group[[]byte, []byte]) error {
	r.key.Decode(group.Key())
	for value := range group.Values() {
		for _, at := range r.inKey {
			if at >= 0 {
				r.key.WriteCell(r.out, at)
			} else {
				value = cells.WriteFirst(r.out, value)
			}
		}
		r.out.End()
	}
	return nil
}
