package engine

import (
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/shuffle"
	"github.com/rankfold/rankfold/sortpartition"
)

// Parcel is the keys from Start up to the next parcel's, and the rank that gets them.
type Parcel struct {
	Start []byte
	Rank  int
}

// EachParcel is Each for work that the records only guide, such as copying files:
// the job chooses the ranges and their ranks, and reduce is called for the empty ones
// too. The parcels rise, and Records.Index is the number of one.
func (d *Dataset) EachParcel(stage StageID, parcels []Parcel, reduce Reducer) error {
	j := d.job
	if err := j.claim(stage); err != nil {
		return err
	}
	sorted, err := d.take()
	if err != nil {
		return err
	}
	if sorted, err = j.deliver(sorted, parcels); err != nil {
		return err
	}
	if sorted, err = j.compact(sorted, j.fanIn(), d.order.Combine); err != nil {
		return err
	}
	var ranges []keyRange
	var starts []runs.Bound
	for i, parcel := range parcels {
		if parcel.Rank == j.comm.Rank() {
			ranges, starts = append(ranges, keyRange{index: i}), append(starts, runs.Bound{Key: parcel.Start})
		}
	}
	if err := cutAt(sorted, starts, func(i int, run runs.Run) { ranges[i].runs = append(ranges[i].runs, run) }); err != nil {
		return err
	}
	_, err = d.reduceRanges(stage, ranges, nil, reduce)
	return err
}

// deliver turns this rank's runs into those of its own parcels.
func (j *Job) deliver(sorted sortpartition.Runs, parcels []Parcel) (sortpartition.Runs, error) {
	defer j.progress.enter(report.PhaseExchange)()
	var starts []runs.Bound
	var ranks []int
	for i, parcel := range parcels {
		if i == 0 || parcel.Rank != parcels[i-1].Rank {
			starts, ranks = append(starts, runs.Bound{Key: parcel.Start}), append(ranks, parcel.Rank)
		}
	}
	byRank := make([]sortpartition.Runs, j.comm.Size())
	err := cutAt(sorted, starts, func(i int, run runs.Run) { byRank[ranks[i]] = append(byRank[ranks[i]], run) })
	if err != nil {
		return nil, err
	}
	sorted, sent, err := shuffle.Exchange(j.ctx, j.comm.Channel(cluster.TagExchange), j.store, byRank, j.Threads())
	j.rankReport.SentBytes += sent
	return sorted, err
}

// cutAt takes over runs, and gives what each has from every start up to the next.
func cutAt(sorted sortpartition.Runs, starts []runs.Bound, give func(start int, run runs.Run)) error {
	defer sorted.Release()
	for _, run := range sorted {
		ordinals, err := runs.Positions(run, runs.InRecords, starts...)
		if err != nil {
			return err
		}
		parts, err := runs.Between(run, append(ordinals, run.Len())...)
		if err != nil {
			return err
		}
		for i, part := range parts {
			if part.Len() > 0 {
				give(i, part)
			}
		}
	}
	return nil
}
