package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/sortpartition"
)

// Task is one thread's part in a stage. Only Advance may be called from other
// goroutines.
type Task struct {
	ctx    context.Context
	job    *Job
	budget *memory.Budget
	order  *Order // nil in a stage that makes no records

	collector *sortpartition.Collector
	inOrder   *RunWriter // takes the collector's place in an unshuffled stage
	runs      []sortpartition.Run
	place     uint64
	err       error

	counters map[string]*int64
	tally    tally
	meter    meter
}

// newTasks returns a task for each thread, and shares out the free memory.
func (j *Job) newTasks(order *Order) []*Task {
	tasks := make([]*Task, j.Threads())
	share := max(j.memory.Available(), j.memory.Limit()/8) / int64(len(tasks))
	for thread := range tasks {
		t := &Task{job: j, budget: memory.NewBudget(share), order: order, counters: map[string]*int64{}}
		if order != nil && order.Cut == CutBySplit {
			t.inOrder = t.NewRun()
		} else if order != nil {
			t.collector = j.store.NewCollector(t.budget, order.Combine)
		}
		tasks[thread] = t
	}
	return tasks
}

// Context ends when the task should give up.
func (t *Task) Context() context.Context { return t.ctx }

// Memory returns the task's share of the rank's budget. Emit draws on it too.
func (t *Task) Memory() *memory.Budget { return t.budget }

// Emit copies a record to the stage's result. Err reports failures.
func (t *Task) Emit(key, value []byte) {
	switch {
	case t.inOrder != nil:
		t.inOrder.Add(key, value)
	case t.order.Combine != nil:
		t.collector.Add(key, value)
	default:
		t.collector.AddPlaced(key, t.place, value)
		t.place++
	}
}

// Err returns why the task should stop. A long split should ask now and then.
func (t *Task) Err() error {
	err := cmp.Or(t.err, context.Cause(t.ctx))
	if err == nil && t.collector != nil {
		return t.collector.Err()
	}
	if err == nil && t.inOrder != nil {
		return t.inOrder.writer.Err()
	}
	return err
}

// begin starts a unit of work: a split, or a range of keys.
func (t *Task) begin(unit int) {
	t.place, t.tally.unit = uint64(unit)<<sequenceBits, unit
}

func (t *Task) end() error {
	if t.inOrder != nil {
		t.inOrder.Close()
	}
	if t.place>>sequenceBits != uint64(t.tally.unit) {
		return errors.New("one split or key range gave more than 2³⁶ records; cut the input into smaller files")
	}
	return t.Err()
}

// seal returns the runs and the tally that the task has made since the last seal.
func (t *Task) seal() ([]sortpartition.Run, tally, error) {
	if t.collector != nil {
		runs, _ := t.collector.TakeRuns() // Err has the error
		t.runs = append(t.runs, runs...)
	}
	if t.inOrder != nil {
		t.inOrder.Close()
	}
	for name, count := range t.counters {
		t.tally.count(name, *count)
		*count = 0
	}
	runs, sealed := t.runs, t.tally
	t.runs, t.tally = nil, tally{unit: sealed.unit}
	return runs, sealed, t.Err()
}

func (t *Task) close() {
	if t.collector != nil {
		t.collector.Close()
	}
}

// RunWriter hands the stage records that are already in key order, which spares
// them the sort.
type RunWriter struct {
	task   *Task
	writer *sortpartition.Writer
	key    []byte
}

// NewRun starts a run. Close it before Map, Flush or the reducer returns.
func (t *Task) NewRun() *RunWriter { return &RunWriter{task: t, writer: t.job.store.NewWriter()} }

// Add copies a record whose key is not below the last one's.
func (w *RunWriter) Add(key, value []byte) {
	if t := w.task; t.order.Combine == nil {
		w.key = binary.BigEndian.AppendUint64(append(w.key[:0], key...), t.place)
		key = w.key
		t.place++
	}
	w.writer.Add(key, value)
}

// Close ends the run; the writer can then make another. Task.Err reports failures.
func (w *RunWriter) Close() {
	run, err := w.writer.Finish()
	if w.task.err = cmp.Or(w.task.err, err); run.Len() > 0 {
		w.task.runs = append(w.task.runs, run)
	}
}
