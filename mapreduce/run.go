package mapreduce

import (
	"errors"
	"fmt"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// Run runs the job and writes its rows as the program's result.
func (job Job[K, V]) Run(d *Driver) error {
	p, err := newPlan(d, job)
	if err != nil {
		return err
	}
	schema, err := p.schema()
	if err != nil {
		return err
	}
	if err := d.claimOutput(); err != nil {
		return err
	}
	data, err := p.dataset(d, job.reduces())
	if err != nil {
		return err
	}
	d.nextStage()
	return data.Write(schema, func(thread *engine.Task, in *engine.Records, to *output.Rows) error {
		out := &Rows{to: to, columns: len(schema.Columns)}
		if !job.reduces() {
			return guarded(func() error { return p.writeRecords(in, out) })
		}
		return p.reduceRange(d, thread, in, func(task *Task) (func(*Group[K, V]) error, error) {
			task.OnClose(out.checkEnded)
			if job.NewReducer != nil {
				return job.NewReducer(task, out)
			}
			return func(group *Group[K, V]) error { return job.Reduce(group, out) }, nil
		})
	})
}

func (job Job[K, V]) reduces() bool { return job.Reduce != nil || job.NewReducer != nil }

func (p *plan[K, V]) schema() (output.Schema, error) {
	if p.reduces() {
		return schemaOf(p.Columns, p.NoHeader)
	}
	keyColumns, keyErr := p.keys.Columns()
	valueColumns, valueErr := p.values.Columns()
	if keyErr != nil {
		return output.Schema{}, fmt.Errorf("the job needs Reduce to write its key as a row, since %w", keyErr)
	} else if valueErr != nil {
		return output.Schema{}, fmt.Errorf("the job needs Reduce to write its value as a row, since %w", valueErr)
	}
	var schema output.Schema
	for _, column := range append(keyColumns, valueColumns...) {
		schema.Columns = append(schema.Columns, output.Column{Name: column.Name, Type: cellTypes[column.Type]})
	}
	switch len(p.Columns) {
	case 0:
		return schema, nil
	case len(schema.Columns):
		return schemaOf(p.Columns, p.NoHeader)
	}
	return schema, fmt.Errorf("the job has %d Columns, but its key and value have %d fields",
		len(p.Columns), len(schema.Columns))
}

var cellTypes = [...]output.Type{codec.TextCell: output.Text, codec.IntCell: output.Int, codec.FloatCell: output.Float}

func (p *plan[K, V]) writeRecords(in *engine.Records, out *Rows) (err error) {
	var key K
	var value V
	var keyScratch, scratch []byte
	for err == nil && in.Next() {
		p.decodeKey(&key, in.Key(), &keyScratch)
		p.values.Decode(&value, in.Value())
		if scratch, err = p.keys.WriteCells(out, &key, scratch); err == nil {
			scratch, err = p.values.WriteCells(out, &value, scratch)
		}
		out.End()
	}
	return err
}

// Run runs the job and writes its rows as the program's result.
func (job MapOnly) Run(d *Driver) error {
	if (job.Map == nil) == (job.NewMapper == nil) {
		return errOneMapper
	}
	schema, err := schemaOf(job.Columns, job.NoHeader)
	if err != nil {
		return err
	}
	if err := d.claimOutput(); err != nil {
		return err
	}
	bind := func(thread *engine.Task) (newMapper, holder) {
		out := &Rows{keeper: thread, columns: len(schema.Columns)}
		setUp := mapperOf(job.Map, job.NewMapper, out)
		return func(task *Task) (func(Record) error, error) {
			task.OnClose(func() error { out.keep(); return out.checkEnded() })
			return setUp(task)
		}, nil
	}
	data, err := d.mapFeeds([]feed{{job.Input, job.NewMapper != nil, bind}}, engine.Order{Cut: engine.CutBySplit})
	if err != nil {
		return err
	}
	d.nextStage()
	return data.Write(schema, func(_ *engine.Task, in *engine.Records, to *output.Rows) error {
		for to.Err() == nil && in.Next() {
			replay(in.Value(), to)
		}
		return nil
	})
}

// Chain returns next with its records coming from first, within one run and with
// no file between them. Reduce is first's reducer and next's mapper, so those
// jobs have none of their own.
func Chain[K, V, K2, V2 any](first Job[K, V], reduce func(group *Group[K, V], emit func(K2, V2)) error,
	next Job[K2, V2]) Job[K2, V2] {
	chained := next.previous != nil
	next.previous = func(d *Driver, to *plan[K2, V2], order engine.Order) (*engine.Dataset, error) {
		if chained || first.reduces() {
			return nil, errors.New("in a Chain, the first job may have no reducer of its own, and the next may not be a Chain")
		}
		from, err := newPlan(d, first)
		if err != nil {
			return nil, err
		}
		data, err := from.dataset(d, true)
		if err != nil {
			return nil, err
		}
		return data.Then(d.nextStage(), order, func(thread *engine.Task, in *engine.Records) error {
			e := to.newEmitter(thread, order)
			defer e.close()
			emit := e.emit
			err := from.reduceRange(d, thread, in, func(*Task) (func(*Group[K, V]) error, error) {
				return func(group *Group[K, V]) error { return reduce(group, emit) }, nil
			})
			if err != nil {
				return err
			}
			e.flush()
			return nil
		}), nil
	}
	return next
}

// Broadcast runs a job that has no reducer, and passes all its records to each,
// in key order, on every rank. It is for a small table that a later job looks
// things up in. Each is called on one goroutine at a time.
func Broadcast[K, V any](d *Driver, job Job[K, V], each func(K, V) error) error {
	if job.reduces() {
		return errors.New("Broadcast passes on a job's records, not its rows; to reduce them first, use Chain")
	}
	p, err := newPlan(d, job)
	if err != nil {
		return err
	}
	data, err := p.dataset(d, false)
	if err != nil {
		return err
	}
	var scratch []byte
	return data.Broadcast(nil, func(storedKey, storedValue []byte) error {
		return guarded(func() error {
			var key K
			var value V
			p.decodeKey(&key, storedKey, &scratch)
			p.values.Decode(&value, storedValue)
			return each(key, value)
		})
	})
}
