package engine

import (
	"errors"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/sortpartition"
)

const broadcastBatch = 256 << 10

// Broadcast gives every rank all the records that wanted accepts, in key order,
// through receive. A nil wanted accepts all. Neither may keep the bytes.
func (d *Dataset) Broadcast(wanted func(key, value []byte) bool, receive func(key, value []byte) error) error {
	if d.order.Cut == CutBySplit || d.order.Cut == CutWithLeads {
		return errors.New("a dataset with CutBySplit or CutWithLeads cannot be broadcast")
	}
	j := d.job
	runs, err := d.take()
	if err != nil {
		return err
	}
	defer j.progress.enter(report.PhaseExchange)()
	merger := sortpartition.NewMerger(j.ctx, runs, d.order.Combine)
	defer merger.Close()
	nextBatch := func() (batch []byte, _ error) {
		for len(batch) < broadcastBatch && merger.Next() {
			if key := d.order.key(merger.Key); wanted == nil || wanted(key, merger.Value) {
				batch = cluster.AppendPrefixed(cluster.AppendPrefixed(batch, key), merger.Value)
			}
		}
		return batch, merger.Err()
	}
	return j.comm.AllGatherStreams(j.ctx, nextBatch, func(batch []byte) error {
		fields, err := cluster.SplitPrefixed(batch)
		for ; err == nil && len(fields) >= 2; fields = fields[2:] {
			err = receive(fields[0], fields[1])
		}
		return err
	})
}
