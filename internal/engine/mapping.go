package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/sortpartition"
)

const mostSplits = 1 << (64 - sequenceBits)

// Mapper turns splits into records, on one thread.
type Mapper interface {
	// Map emits a split's records, which must depend on nothing but the split.
	Map(split int) error
	// Flush emits what the mapper still holds, and adds its counts to the task. It
	// comes after the last split, and may come between any two.
	Flush() error
	// Close frees the mapper, also after a failure.
	Close()
}

// Map returns the records that mappers make of the splits of input. A thread
// calls newMapper when it gets its first split.
func (j *Job) Map(stage StageID, input Source, order Order, newMapper func(*Task) (Mapper, error)) *Dataset {
	d := &Dataset{job: j, stage: stage, order: order, err: j.claim(stage)}
	d.produce = (&mapping{Dataset: d, input: input, newMapper: newMapper}).run
	return d
}

// mapping is a map stage under way on one rank.
type mapping struct {
	*Dataset
	input      Source
	newMapper  func(*Task) (Mapper, error)
	totalBytes int64
	basis      uint64
}

func (m *mapping) run() (sortpartition.Runs, error) {
	j := m.job
	if m.input.Splits() > mostSplits {
		return nil, fmt.Errorf("the input has more than %d splits; use fewer --copies or files", mostSplits)
	}
	for split := range m.input.Splits() {
		m.totalBytes += m.input.SplitBytes(split)
	}
	m.basis = j.basisOfMap(m.Dataset)
	if err := j.checkFields(); err != nil {
		return nil, err
	}
	j.progress.startPass(m.totalBytes)
	defer j.progress.enter(report.PhaseMap)()
	resumed, done, err := j.saver.resumeSplits(m)
	if err != nil {
		return nil, err
	}
	feeding, stopFeeding := context.WithCancelCause(j.ctx)
	defer stopFeeding(nil)
	queue := j.startSplitQueue(feeding, m.input, done)
	tasks, results := j.newTasks(&m.order), make([]result, j.Threads())
	working, giveUp := context.WithCancelCause(j.saver.Context())
	defer giveUp(nil)
	err = parallel.Each(working, len(tasks), len(tasks), func(ctx context.Context, _, i int) error {
		defer tasks[i].close()
		tasks[i].ctx = ctx
		if err := m.work(tasks[i], queue, &results[i]); err != nil {
			stopFeeding(err)
			time.AfterFunc(j.saver.patience(), func() { giveUp(err) })
		}
		return nil
	})
	if err = cmp.Or(context.Cause(feeding), err); err != nil {
		return nil, err
	}
	if err := queue.close(); err != nil {
		return nil, err
	}
	for _, made := range results {
		j.rankReport.InputBytes += made.metrics.InputBytes
	}
	j.progress.enter(report.PhaseSplitters) // from here on, the rank waits for the others
	made, err := j.finishStage(m.stage, append(results, resumed))
	return made, cmp.Or(err, m.checkSomeWasRead())
}

// work maps splits until none is left or the job is stopped. Either way, what it
// has finished is saved and added to made.
func (m *mapping) work(t *Task, queue *splitQueue, made *result) error {
	split, more := queue.next()
	if !more {
		return nil
	}
	t.begin(split)
	mapper, err := m.newMapper(t)
	if err != nil {
		return err
	}
	defer mapper.Close()
	unsaved, isFlushed := m.job.saver.track(m, t), true
	for ; more; split, more = queue.next() {
		if unsaved.isDueBefore(split) {
			if err := flush(t, mapper, unsaved, made); err != nil {
				return err
			}
		}
		started := time.Now()
		if err := m.mapSplit(t, mapper, split); err != nil {
			return err
		}
		if isFlushed = unsaved.add(split, time.Since(started)); isFlushed {
			if err := flush(t, mapper, unsaved, made); err != nil {
				return err
			}
		}
	}
	if isFlushed {
		return nil
	}
	return flush(t, mapper, unsaved, made)
}

func (m *mapping) mapSplit(t *Task, mapper Mapper, split int) error {
	t.begin(split)
	t.meter.start(m.job.comm, m.input.SplitBytes(split), m.input.Stream(split))
	if err := mapper.Map(split); err != nil {
		return cmp.Or(t.Err(), err)
	}
	t.metrics.InputBytes += t.meter.finish()
	return t.end()
}

// flush takes from the mapper all that it has made of some splits.
func flush(t *Task, mapper Mapper, unsaved tracker, made *result) error {
	if err := mapper.Flush(); err != nil {
		return err
	}
	flushed, err := t.takeResult()
	if err != nil {
		return err
	}
	err = unsaved.save(&flushed)
	made.add(flushed)
	return err
}
