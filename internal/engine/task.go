package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// Task is one thread's part in a stage. Only Advance may be called from other
// goroutines.
type Task struct {
	ctx    context.Context
	job    *Job
	budget *memory.Budget
	order  *Order // nil in a stage that makes no records

	sorter  *sortpartition.Sorter
	inOrder *RunWriter // takes the sorter's place under CutBySplit
	unit    int        // the split or key range under way
	place   uint64
	err     error

	result  // not yet taken
	meter   meter
	digests map[int]uint64 // of the split's pieces; nil without a checkpoint
}

// newTasks returns a task for each thread, and shares out the free memory.
func (j *Job) newTasks(order *Order) []*Task {
	tasks := make([]*Task, j.Threads())
	share := max(j.memory.Available(), j.memory.Limit()/8) / int64(len(tasks))
	for thread := range tasks {
		t := &Task{job: j, budget: memory.ForThread(j.memory, share), order: order}
		if order != nil && order.Cut == CutBySplit {
			t.inOrder = t.NewRun()
		} else if order != nil {
			t.sorter = sortpartition.NewSorter(j.store, t.budget, order.Combine)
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
		t.sorter.Add(key, value)
	default:
		t.sorter.AddPlaced(key, t.place, value)
		t.place++
	}
}

// EmitRare is Emit for a key that this task seldom emits again.
func (t *Task) EmitRare(key, value []byte) {
	if t.sorter != nil && t.order.Combine != nil {
		t.sorter.AddRare(key, value)
	} else {
		t.Emit(key, value)
	}
}

// NewSorter returns a sorter for records that the task wants back in order.
func (t *Task) NewSorter() *sortpartition.Sorter {
	return sortpartition.NewSorter(t.job.store, t.budget, nil)
}

// Err returns why the task should stop. A long split should ask now and then.
func (t *Task) Err() error {
	err := cmp.Or(t.err, context.Cause(t.ctx))
	if err == nil && t.sorter != nil {
		return t.sorter.Err()
	}
	if err == nil && t.inOrder != nil {
		return t.inOrder.writer.Err()
	}
	return err
}

// fail notes an error, unless it is nil, for Err to report.
func (t *Task) fail(err error) { t.err = cmp.Or(t.err, err) }

// begin starts a unit of work: a split, or a range of keys.
func (t *Task) begin(unit int) {
	t.place, t.unit = uint64(unit)<<sequenceBits, unit
}

func (t *Task) end() error {
	if t.inOrder != nil {
		t.inOrder.Close()
	}
	if t.place>>sequenceBits != uint64(t.unit) {
		return errors.New("one split or key range gave more than 2³⁶ records; cut the input into smaller files")
	}
	return t.Err()
}

// result is what one or more tasks have made.
type result struct {
	runs    sortpartition.Runs
	metrics metrics
}

func (r *result) add(more result) {
	r.runs = append(r.runs, more.runs...)
	r.metrics.add(more.metrics)
}

// takeResult returns what the task has made since the last call.
func (t *Task) takeResult() (result, error) {
	if t.sorter != nil {
		sorted, _ := t.sorter.TakeRuns() // Err has the error
		t.runs = append(t.runs, sorted...)
	}
	if t.inOrder != nil {
		t.inOrder.Close()
	}
	taken := t.result
	t.result = result{}
	return taken, t.Err()
}

func (t *Task) close() {
	if t.sorter != nil {
		t.sorter.Close()
	}
}

// RunWriter hands the stage records that are already in key order, which spares
// them the sort.
type RunWriter struct {
	task   *Task
	writer *runs.Writer
	key    []byte
}

// NewRun starts a run. Close it before Map, Flush or the reducer returns.
func (t *Task) NewRun() *RunWriter { return &RunWriter{task: t, writer: runs.NewWriter(t.job.store)} }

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
	w.task.fail(err)
	if run.Len() > 0 {
		w.task.runs = append(w.task.runs, run)
	}
}
