package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"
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
	return j.newDataset(stage, order, func(d *Dataset) (sortpartition.Runs, error) {
		return (&mapping{Dataset: d, input: input, newMapper: newMapper}).run()
	})
}

// mapping is a map stage under way on one rank.
type mapping struct {
	*Dataset
	input     Source
	newMapper func(*Task) (Mapper, error)

	mutex sync.Mutex
	made  sortpartition.Runs
	total tally
}

func (m *mapping) run() (sortpartition.Runs, error) {
	j := m.job
	if m.input.Splits() > mostSplits {
		return nil, fmt.Errorf("the input has more than %d splits; use fewer --copies or files", mostSplits)
	}
	j.account.startPass(m.input)
	defer j.account.enter(report.PhaseMap)()
	done, err := m.resume()
	if err != nil {
		return nil, err
	}
	working, stop := j.workingContext()
	defer stop()
	feeding, stopFeeding := context.WithCancelCause(j.ctx)
	defer stopFeeding(nil)
	feed := j.startFeed(feeding, m.input, done)
	tasks := j.newTasks(&m.order)
	err = parallel.Each(working, len(tasks), len(tasks), func(ctx context.Context, _, thread int) (err error) {
		defer tasks[thread].close()
		tasks[thread].ctx = ctx
		if err = m.work(tasks[thread], feed); err != nil {
			stopFeeding(err)
		}
		return err
	})
	if err = cmp.Or(err, context.Cause(feeding)); err != nil {
		return nil, err
	}
	if err := feed.close(); err != nil {
		return nil, err
	}
	defer j.account.enter(report.PhaseSplitters)() // from here on, the rank waits for the others
	return m.made, j.shareTally(m.stage, m.total)
}

// work maps splits until none is left or the job is stopped. Either way, what it
// has finished is sealed.
func (m *mapping) work(t *Task, feed *feed) error {
	split, more := feed.next()
	if !more {
		return nil
	}
	t.begin(split)
	mapper, err := m.newMapper(t)
	if err != nil {
		return err
	}
	defer mapper.Close()
	var finished []int
	for sealed := time.Now(); more; split, more = feed.next() {
		started := time.Now()
		if err := m.mapSplit(t, mapper, split); err != nil {
			return err
		}
		finished = append(finished, split)
		// The next split would likely take as long as this one did.
		if m.job.saver != nil && time.Since(sealed)+time.Since(started) >= m.job.options.CheckpointEvery {
			if err := m.seal(t, mapper, finished); err != nil {
				return err
			}
			finished, sealed = nil, time.Now()
		}
	}
	if len(finished) == 0 {
		return nil
	}
	return m.seal(t, mapper, finished)
}

func (m *mapping) mapSplit(t *Task, mapper Mapper, split int) error {
	t.begin(split)
	t.meter.start(m.job.comm, m.input.SplitBytes(split), m.input.Stream(split))
	if err := mapper.Map(split); err != nil {
		return cmp.Or(t.Err(), err)
	}
	read := t.meter.finish()
	t.tally.InputBytes += read
	m.job.account.inputBytes.Add(read)
	return t.end()
}

func (m *mapping) seal(t *Task, mapper Mapper, splits []int) error {
	if err := mapper.Flush(); err != nil {
		return err
	}
	runs, sealed, err := t.seal()
	if err != nil {
		return err
	}
	m.add(runs, sealed)
	return m.job.saver.save(m.stage, mappedNote{splits, sealed}, runs)
}

func (m *mapping) add(runs sortpartition.Runs, more tally) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.made = append(m.made, runs...)
	m.total.add(more)
}
