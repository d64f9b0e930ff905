package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/shuffle"
	"github.com/rankfold/rankfold/sortpartition"
)

// runBuffer is the memory that one spilled run takes while it is merged.
const runBuffer = 80 << 10

// fanIn returns how many runs each thread may merge at once.
func (j *Job) fanIn() int {
	return max(16, min(2048, int(int64(j.options.Memory)/8/runBuffer)/j.Threads()))
}

// shuffle turns the runs that this rank made into those of the slice it reduces.
func (d *Dataset) shuffle(runs []sortpartition.Run) (_ []sortpartition.Run, err error) {
	j := d.job
	defer j.account.enter(report.PhaseSplitters)()
	if j.comm.Size() > 1 {
		if runs, err = d.prepareToSend(runs); err != nil {
			return nil, err
		}
	}
	rule := d.order.rule(true)
	rule.Threads = j.Threads()
	parts, cuts, err := sortpartition.Partition(j.ctx, j.comm, runs, rule, j.comm.Size())
	if err != nil {
		return nil, err
	}

	j.account.enter(report.PhaseExchange)
	runs, sent, err := shuffle.Exchange(j.ctx, j.comm, j.store, parts, j.Threads())
	if err != nil {
		return nil, err
	}
	j.account.sentBytes += sent
	j.account.receivedRecords += sortpartition.Len(runs)
	var boundary []string
	for _, key := range shuffle.BoundaryKeys(cuts) {
		boundary = append(boundary, d.order.describe(key))
	}
	j.account.boundaryKeys = append(j.account.boundaryKeys, boundary...)
	if err := d.explain("before the fixup", runs, boundary); err != nil {
		return nil, err
	}

	j.account.enter(report.PhaseFixup)
	if runs, err = shuffle.Fixup(j.ctx, j.comm, j.store, runs, cuts, d.order.Combine); err != nil {
		return nil, err
	}
	if err := d.explain("after the fixup", runs, boundary); err != nil {
		return nil, err
	}
	j.account.enter(report.PhaseReduce)
	return j.compact(runs, j.fanIn(), d.order.Combine)
}

// prepareToSend leaves few enough runs for the receivers to merge at once, and
// just one where combining them takes much off the wire.
func (d *Dataset) prepareToSend(runs []sortpartition.Run) ([]sortpartition.Run, error) {
	j := d.job
	limit := max(1, j.fanIn()/j.comm.Size())
	if d.order.Combine != nil && len(runs) > 1 && limit > 1 {
		repeats, err := sortpartition.RepeatedShare(j.ctx, runs)
		if err != nil {
			return nil, err
		}
		if repeats > 0.1 {
			limit = 1
		}
	}
	return j.compact(runs, limit, d.order.Combine)
}

// compact merges the smallest runs until no more than limit are left.
func (j *Job) compact(runs []sortpartition.Run, limit int, combine sortpartition.Combine) ([]sortpartition.Run, error) {
	for len(runs) > limit {
		slices.SortFunc(runs, func(a, b sortpartition.Run) int { return cmp.Compare(a.Bytes(), b.Bytes()) })
		// The odd merge comes first, when it is cheapest; the later ones are full.
		count := (len(runs)-limit-1)%(j.fanIn()-1) + 2
		merged, err := j.merge(runs[:count], combine)
		if err != nil {
			return nil, err
		}
		runs = append(runs[count:], merged)
	}
	return runs, nil
}

// merge makes one run of several, each thread taking its own ranges of keys.
func (j *Job) merge(runs []sortpartition.Run, combine sortpartition.Combine) (sortpartition.Run, error) {
	ranges, err := j.cutForThreads(runs, sortpartition.Rule{ByBytes: true})
	if err != nil {
		return sortpartition.Run{}, err
	}
	merged := make([]sortpartition.Run, len(ranges))
	err = parallel.Each(j.ctx, j.Threads(), len(ranges), func(ctx context.Context, _, i int) (err error) {
		merged[i], err = j.store.Merge(ctx, ranges[i], combine)
		return err
	})
	return sortpartition.Concat(merged...), err
}

// A rank's slice is cut into ranges of keys: a few for each thread, so that a
// slow one matters less, and more if need be to give back space as it goes.
const (
	rangesPerThread = 4
	smallestRange   = 64 << 10
	largestRange    = 256 << 20
	mostRanges      = 1 << 10
)

func (j *Job) cutForThreads(runs []sortpartition.Run, rule sortpartition.Rule) ([][]sortpartition.Run, error) {
	size, count := sortpartition.Bytes(runs), int64(1)
	if j.Threads() > 1 {
		count = min(int64(rangesPerThread*j.Threads()), size/smallestRange)
	}
	count = min(max(count, size/largestRange), mostRanges)
	if count <= 1 {
		return [][]sortpartition.Run{runs}, nil
	}
	rule.Rough, rule.Threads = true, j.Threads()
	ranges, _, err := sortpartition.Partition(j.ctx, cluster.Alone(), runs, rule, int(count))
	return ranges, err
}
