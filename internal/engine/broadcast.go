package engine

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/sortpartition"
)

const broadcastBatch = 512 << 10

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
	group, ctx := errgroup.WithContext(j.ctx)
	group.Go(parallel.Guard(func() error { return d.sendToRoot(ctx, runs, wanted) }))
	group.Go(parallel.Guard(func() error { return relayFromRoot(ctx, j.comm, receive) }))
	return group.Wait()
}

// sendToRoot sends this rank's records in batches, and then an empty one.
func (d *Dataset) sendToRoot(ctx context.Context, runs sortpartition.Runs, wanted func(key, value []byte) bool) error {
	merger := sortpartition.NewMerger(ctx, runs, d.order.Combine)
	defer merger.Close()
	for {
		var batch []byte
		for len(batch) < broadcastBatch && merger.Next() {
			if key := d.order.key(merger.Key); wanted == nil || wanted(key, merger.Value) {
				batch = cluster.AppendPrefixed(cluster.AppendPrefixed(batch, key), merger.Value)
			}
		}
		if merger.Err() != nil {
			return merger.Err()
		}
		if err := d.job.comm.Send(ctx, 0, cluster.TagCollect, batch); err != nil || len(batch) == 0 {
			return err
		}
	}
}

// relayFromRoot has rank 0 take the ranks' batches in order and pass them to all.
func relayFromRoot(ctx context.Context, comm *cluster.Comm, receive func(key, value []byte) error) error {
	for sender := 0; ; {
		var batch []byte
		for comm.Rank() == 0 && sender < comm.Size() && len(batch) < broadcastBatch/2 {
			more, _, err := comm.Receive(ctx, sender, cluster.TagCollect, nil)
			if err != nil {
				return err
			}
			batch = append(batch, more...)
			if len(more) == 0 {
				sender++
			}
		}
		batch, err := comm.Broadcast(ctx, batch)
		if err != nil || len(batch) == 0 {
			return err
		}
		fields, err := cluster.SplitPrefixed(batch)
		for ; err == nil && len(fields) >= 2; fields = fields[2:] {
			err = receive(fields[0], fields[1])
		}
		if err != nil {
			return err
		}
	}
}
