package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// Reducer is called for each range of keys that has records, on all threads.
// Where the ranges are cut depends on the ranks and threads; no answer may.
type Reducer func(*Task, *Records) error

// Then returns the records that reduce emits from this dataset's.
func (d *Dataset) Then(stage StageID, order Order, reduce Reducer) *Dataset {
	next := &Dataset{job: d.job, stage: stage, order: order, err: d.job.claim(stage)}
	next.produce = func() (sortpartition.Runs, error) {
		return d.job.saver.resumeOrReduce(stage, func() (sortpartition.Runs, error) {
			return d.reduce(stage, &order, reduce)
		})
	}
	return next
}

// Each calls reduce for what it counts or keeps on this rank; it may not emit. No
// checkpoint holds its results, so a resumed job calls it again.
func (d *Dataset) Each(stage StageID, reduce Reducer) error {
	if err := d.job.claim(stage); err != nil {
		return err
	}
	_, err := d.reduce(stage, nil, reduce)
	return err
}

// keyRange is one call of a reducer.
type keyRange struct {
	runs   sortpartition.Runs
	index  int // orders the ranges of all ranks
	before int64
}

func (d *Dataset) reduce(stage StageID, next *Order, reduce Reducer) (sortpartition.Runs, error) {
	ranges, err := d.ranges()
	if err != nil {
		return nil, err
	}
	return d.reduceRanges(stage, ranges, next, reduce)
}

func (d *Dataset) reduceRanges(
	stage StageID, ranges []keyRange, next *Order, reduce Reducer,
) (sortpartition.Runs, error) {
	j := d.job
	defer j.progress.enter(report.PhaseReduce)()
	tasks, results := j.newTasks(next), make([]result, j.Threads())
	for _, t := range tasks {
		defer t.close()
	}
	err := parallel.Each(j.ctx, len(tasks), len(ranges), func(ctx context.Context, thread, i int) error {
		t := tasks[thread]
		t.ctx = ctx
		t.begin(ranges[i].index)
		merger := sortpartition.NewMerger(ctx, ranges[i].runs, d.order.Combine)
		err := reduce(t, &Records{merger: merger, order: &d.order, index: ranges[i].index, before: ranges[i].before})
		merger.Close()
		taskErr := t.end()
		return cmp.Or(merger.Err(), taskErr, err)
	})
	if err != nil {
		return nil, err
	}
	err = parallel.Each(j.ctx, len(tasks), len(tasks), func(ctx context.Context, _, i int) (err error) {
		tasks[i].ctx = ctx
		results[i], err = tasks[i].takeResult()
		return err
	})
	if err != nil {
		return nil, err
	}
	return j.finishStage(stage, results)
}

// ranges computes the dataset, and returns this rank's part of it.
func (d *Dataset) ranges() (ranges []keyRange, err error) {
	j := d.job
	sorted, err := d.take()
	if err != nil {
		return nil, err
	}
	if d.order.Cut == CutBySplit {
		return rangesByUnit(sorted)
	}
	defer j.progress.enter(report.PhaseReduce)()
	below, err := j.comm.SumBefore(j.ctx, sorted.Len())
	if err != nil {
		return nil, err
	}
	parts, err := j.cutForThreads(sorted, d.order.rule(false))
	before := below[0]
	for i, part := range parts {
		if records := part.Len(); records > 0 {
			ranges = append(ranges, keyRange{part, j.comm.Rank()*mostRanges + i, before})
			before += records
		}
	}
	return ranges, err
}

// rangesByUnit makes a range of all that each unit of work emitted, unsorted.
func rangesByUnit(sorted sortpartition.Runs) (ranges []keyRange, err error) {
	at := map[int]int{}
	for _, run := range sorted {
		key, err := runs.Key(run, 0)
		if err != nil {
			return nil, err
		}
		unit := int(binary.BigEndian.Uint64(key[len(key)-placeSize:]) >> sequenceBits)
		if i, seen := at[unit]; seen { // a flush added to it
			ranges[i].runs[0] = runs.Concat(ranges[i].runs[0], run)
			continue
		}
		at[unit] = len(ranges)
		ranges = append(ranges, keyRange{runs: sortpartition.Runs{run}, index: unit})
	}
	slices.SortFunc(ranges, func(a, b keyRange) int { return cmp.Compare(a.index, b.index) })
	return ranges, nil
}
