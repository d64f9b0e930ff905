package mapreduce

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/rankfold/rankfold/internal/engine"
)

// Group is the records that one call of a reducer gets: those with the same key
// or, under GroupBy, with the same leading fields. They are in key order, and
// those with equal keys are in the order of the input.
//
// They are read as they are asked for, so they need not fit in memory, and can
// be read only once. A second loop goes on where the first one stopped.
type Group[K, V any] struct {
	plan *plan[K, V]
	task *engine.Task
	in   *engine.Records

	first    []byte // the first record's stored key
	shared   int    // how much of it the group shares
	onRecord bool   // false once in has run out
	given    bool   // the current record has been yielded
	ended    bool   // the current record, if any, is the next group's

	firstScratch, scratch []byte
}

// Key returns the key of the group's first record. Byte slices in it stay valid
// until the reducer returns.
func (g *Group[K, V]) Key() (key K) {
	g.plan.decodeKey(&key, g.first, &g.firstScratch)
	return key
}

// Values yields the group's values.
func (g *Group[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		for g.next() && yield(g.value()) {
		}
	}
}

// All yields the group's values, each with its own key.
func (g *Group[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for g.next() && yield(g.key(), g.value()) {
		}
	}
}

// Increment is [Task.Increment].
func (g *Group[K, V]) Increment(counter string, n int64) { g.task.Count(counter, n) }

func (g *Group[K, V]) key() (key K) {
	g.plan.decodeKey(&key, g.in.Key(), &g.scratch)
	return key
}

func (g *Group[K, V]) value() (value V) {
	g.plan.values.Decode(&value, g.in.Value())
	return value
}

// begin makes the current record the first of a group.
func (g *Group[K, V]) begin() {
	g.first = append(g.first[:0], g.in.Key()...)
	g.shared, g.given, g.ended = g.plan.groupSize(g.first), false, false
}

// next moves to the group's next record.
func (g *Group[K, V]) next() bool {
	if g.given && !g.ended {
		g.onRecord = g.in.Next()
		g.ended = !g.onRecord || !g.holds(g.in.Key())
	}
	g.given = true
	return !g.ended
}

func (g *Group[K, V]) holds(key []byte) bool {
	if g.shared == len(g.first) { // a bare key may be the start of the next
		return bytes.Equal(key, g.first)
	}
	return bytes.HasPrefix(key, g.first[:g.shared])
}

// newReducer sets up the user's reducer for one partition or range of keys.
type newReducer[K, V any] func(*Task) (func(*Group[K, V]) error, error)

// reduceRange passes a range of keys to reducers, group by group.
func (p *plan[K, V]) reduceRange(d *Driver, thread *engine.Task, in *engine.Records, setUp newReducer[K, V]) error {
	g := &Group[K, V]{plan: p, task: thread, in: in, onRecord: in.Next()}
	task := &Task{job: d.state().Job, engine: thread}
	for g.onRecord {
		err := task.run(func() error {
			reduce, err := setUp(task)
			if err != nil {
				return err
			}
			if err := guarded(func() error { return g.reducePartition(reduce) }); err != nil {
				return fmt.Errorf("reducing the key %q: %w", p.describe(g.first), err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *Group[K, V]) reducePartition(reduce func(*Group[K, V]) error) error {
	for {
		g.begin()
		if err := reduce(g); err != nil {
			return err
		}
		for g.next() {
		}
		if !g.onRecord || g.plan.Partition != nil && !bytes.HasPrefix(g.in.Key(), g.first[:g.plan.partitionSize(g.first)]) {
			return nil
		}
	}
}
