package mapreduce

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/engine"
)

// newMapper sets up the user's mapper for one split.
type newMapper func(*Task) (func(Record) error, error)

// feed is one input and its mapper.
type feed struct {
	input      Input
	seesSplits bool // the mapper is set up for each
	// bind is called once on each thread.
	bind func(*engine.Task) (newMapper, holder)
}

// holder is what lies between a mapper and the engine.
type holder interface {
	flush()
	close()
}

// mapperOf makes one form of the two in which a job may give its mapper. Out is
// what the mapper writes to.
func mapperOf[Out any](plain func(Record, Out) error, setUp func(*Task, Out) (func(Record) error, error),
	out Out) newMapper {
	return func(task *Task) (func(Record) error, error) {
		if setUp != nil {
			return setUp(task, out)
		}
		return func(record Record) error { return plain(record, out) }, nil
	}
}

var errOneMapper = errors.New("a job needs one mapper for each input: either Map or NewMapper")

// mapFeeds returns the records that the mappers make of their inputs.
func (d *Driver) mapFeeds(feeds []feed, order engine.Order) (*engine.Dataset, error) {
	var inputs []*opened
	var splits engine.Sources
	for _, f := range feeds {
		if f.input == nil {
			f.input = Lines()
		}
		// Only the lone input of the job that writes the result is sure to be read once.
		mayReread := !d.state().Written || len(feeds) > 1
		in, err := f.input.open(d, reading{mayReread: mayReread, seesSplits: mayReread || f.seesSplits})
		if err != nil {
			return nil, err
		}
		inputs, splits = append(inputs, in), append(splits, in.splits)
	}
	return d.state().Job.Map(d.nextStage(), splits, order, func(task *engine.Task) (engine.Mapper, error) {
		own := Task{job: d.state().Job, engine: task}
		return &mapThread{task: own, feeds: feeds, inputs: inputs, splits: splits, current: -1}, nil
	}), nil
}

// mapThread maps splits on one thread, with one input open at a time.
type mapThread struct {
	task   Task
	feeds  []feed
	inputs []*opened
	splits engine.Sources

	current   int
	cursor    cursor
	newMapper newMapper
	holder    holder
}

func (m *mapThread) Map(split int) error {
	input, within := m.splits.Locate(split)
	if input != m.current {
		if err := m.Flush(); err != nil {
			return err
		}
		m.Close()
		m.current, m.cursor = input, cursor{task: m.task.engine, reader: m.inputs[input].newReader(m.task.engine)}
		m.task.kept = map[reflect.Type]any{}
		m.newMapper, m.holder = m.feeds[input].bind(m.task.engine)
	}
	return m.task.run(func() error {
		mapRecord, err := m.newMapper(&m.task)
		if err != nil {
			return err
		}
		return m.cursor.reader.read(within, &Record{at: &m.cursor},
			func(record Record) error { return m.place(mapRecord, record) })
	})
}

// place maps a record, and says where it was if that fails. It must do so before
// the reader moves on or, in a panic, closes its file.
func (m *mapThread) place(mapRecord func(Record) error, record Record) (err error) {
	returned := false
	defer func() {
		if !returned {
			err = parallel.Recovered(recover(), placePanic)
		}
		if err != nil && !isBadRow(err) {
			err = fmt.Errorf("%s: %w", m.cursor.reader.position(), err)
		}
	}()
	err = mapRecord(record)
	returned = true
	return err
}

func (m *mapThread) Flush() error {
	if m.holder == nil {
		return nil
	}
	if err := guarded(m.task.flushKept); err != nil {
		return err
	}
	m.holder.flush()
	return nil
}

func (m *mapThread) Close() {
	if m.cursor.reader != nil {
		m.cursor.reader.close()
	}
	if m.holder != nil {
		m.holder.close()
	}
	m.current, m.cursor, m.holder, m.task.kept = -1, cursor{}, nil, nil
}
