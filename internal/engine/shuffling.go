package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/shuffle"
	"github.com/rankfold/rankfold/sortpartition"
)

// runBuffer is the memory that one spilled run takes while it is merged.
const runBuffer = 80 << 10

// fanIn returns how many runs each thread may merge at once.
func (j *Job) fanIn() int {
	return max(16, min(2048, int(int64(j.MemoryLimit())/8/runBuffer)/j.Threads()))
}

// shuffle turns the runs that this rank made into those of the slice it reduces.
func (d *Dataset) shuffle(sorted sortpartition.Runs) (_ sortpartition.Runs, err error) {
	j := d.job
	defer j.progress.enter(report.PhaseSplitters)()
	if j.comm.Size() > 1 {
		if sorted, err = d.prepareToSend(sorted); err != nil {
			return nil, err
		}
	}
	rule := d.order.rule(true)
	rule.Threads = j.Threads()
	parts, cuts, err := sortpartition.Partition(j.ctx, j.comm, sorted, rule, j.comm.Size())
	if err != nil {
		return nil, err
	}

	j.progress.enter(report.PhaseExchange)
	sorted, sent, err := shuffle.Exchange(j.ctx, j.comm.Channel(cluster.TagExchange), j.store, parts, j.Threads())
	if err != nil {
		return nil, err
	}
	j.rankReport.SentBytes += sent
	j.rankReport.ReceivedRecords += sorted.Len()
	boundary := d.order.describeBoundary(cuts)
	j.report.BoundaryKeys = append(j.report.BoundaryKeys, boundary...)
	if err := d.explain("before the fixup", sorted, boundary); err != nil {
		return nil, err
	}

	j.progress.enter(report.PhaseFixup)
	sorted, err = shuffle.Fixup(j.ctx, j.comm.Channel(cluster.TagFixup), j.store, sorted, cuts, d.order.Combine)
	if err != nil {
		return nil, err
	}
	if err := d.explain("after the fixup", sorted, boundary); err != nil {
		return nil, err
	}
	j.progress.enter(report.PhaseReduce)
	return j.compact(sorted, j.fanIn(), d.order.Combine)
}

// prepareToSend leaves few enough runs for the receivers to merge at once, and
// just one where combining them takes much off the wire.
func (d *Dataset) prepareToSend(sorted sortpartition.Runs) (sortpartition.Runs, error) {
	j := d.job
	limit := max(1, j.fanIn()/j.comm.Size())
	if d.order.Combine != nil && len(sorted) > 1 && limit > 1 {
		repeats, err := runs.RepeatedShare(j.ctx, sorted)
		if err != nil {
			return nil, err
		}
		if repeats > 0.1 {
			limit = 1
		}
	}
	return j.compact(sorted, limit, d.order.Combine)
}

// compact merges the smallest runs until no more than limit are left.
func (j *Job) compact(sorted sortpartition.Runs, limit int, combine sortpartition.Combine) (sortpartition.Runs, error) {
	for len(sorted) > limit {
		slices.SortFunc(sorted, func(a, b sortpartition.Run) int { return cmp.Compare(a.Bytes(), b.Bytes()) })
		// The odd merge comes first, when it is cheapest; the later ones are full.
		count := (len(sorted)-limit-1)%(j.fanIn()-1) + 2
		merged, err := j.merge(sorted[:count], combine)
		if err != nil {
			return nil, err
		}
		sorted = append(sorted[count:], merged)
	}
	return sorted, nil
}

// merge makes one run of several, each thread taking its own ranges of keys.
func (j *Job) merge(sorted sortpartition.Runs, combine sortpartition.Combine) (sortpartition.Run, error) {
	ranges, err := j.cutForThreads(sorted, sortpartition.Rule{ByBytes: true})
	if err != nil {
		return sortpartition.Run{}, err
	}
	merged := make(sortpartition.Runs, len(ranges))
	err = parallel.Each(j.ctx, j.Threads(), len(ranges), func(ctx context.Context, _, i int) (err error) {
		merged[i], err = runs.Merge(ctx, j.store, ranges[i], combine)
		return err
	})
	return runs.Concat(merged...), err
}

// A rank's slice is cut into ranges of keys: a few for each thread, so that a
// slow one matters less, and more if need be to give back space as it goes.
const (
	rangesPerThread = 4
	smallestRange   = 64 << 10
	largestRange    = 256 << 20
	mostRanges      = 1 << 10
)

func (j *Job) cutForThreads(sorted sortpartition.Runs, rule sortpartition.Rule) ([]sortpartition.Runs, error) {
	size, count := sorted.Bytes(), int64(1)
	if j.Threads() > 1 {
		count = min(int64(rangesPerThread*j.Threads()), size/smallestRange)
	}
	count = min(max(count, size/largestRange), mostRanges)
	if count <= 1 {
		return []sortpartition.Runs{sorted}, nil
	}
	rule.Rough, rule.Threads = true, j.Threads()
	ranges, _, err := sortpartition.Partition(j.ctx, cluster.Alone(), sorted, rule, int(count))
	return ranges, err
}
