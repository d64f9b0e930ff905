package cluster

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/parallel"
)

// streamBatch is the size from which the batches of a stream are passed on.
const streamBatch = 256 << 10

// AllGatherStreams gives every rank all ranks' streams, in the order of the ranks,
// and holds only a few batches at a time. It calls next until that gives an empty
// batch, and may call receive meanwhile, with several batches joined.
func (c *Comm) AllGatherStreams(ctx context.Context, next func() ([]byte, error), receive func([]byte) error) error {
	relay := func(ctx context.Context, batch []byte) (more bool, err error) {
		if batch, err = c.Broadcast(ctx, batch); err != nil || len(batch) == 0 {
			return false, err
		}
		return true, receive(batch)
	}
	if c.rank == 0 {
		return c.joinStreams(ctx, next, func(batch []byte) error {
			_, err := relay(ctx, batch)
			return err
		})
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(parallel.Guard(func() error {
		return c.joinStreams(ctx, next, func(batch []byte) error { return c.Send(ctx, c.parent(), TagCollect, batch) })
	}))
	group.Go(parallel.Guard(func() error {
		for {
			if more, err := relay(ctx, nil); !more || err != nil {
				return err
			}
		}
	}))
	return group.Wait()
}

// joinStreams passes on this rank's stream, then its children's, then an empty batch.
func (c *Comm) joinStreams(ctx context.Context, own func() ([]byte, error), pass func([]byte) error) error {
	streams := []func() ([]byte, error){own}
	for _, child := range c.children() {
		streams = append(streams, func() ([]byte, error) {
			batch, _, err := c.Receive(ctx, child, TagCollect, nil)
			return batch, err
		})
	}
	for {
		var joined []byte
		for len(joined) < streamBatch && len(streams) > 0 {
			batch, err := streams[0]()
			if err != nil {
				return err
			}
			if len(batch) == 0 {
				streams = streams[1:]
			}
			joined = append(joined, batch...)
		}
		if err := pass(joined); err != nil || len(joined) == 0 {
			return err
		}
	}
}
