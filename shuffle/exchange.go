// Package shuffle sends each slice of a rank's runs to the rank that reduces it,
// and then finishes the keys that straddle two slices.
//
// A message of the exchange is a row of chunks. A chunk is a part of one run: the
// run's number, the chunk's number among those for that rank, and the frames of its
// blocks, each with a checksum. The numbers are little-endian.
//
//	| run (4) | number (4) | length of the frames (4) | frame | frame | …
//
// Blocks are front-coded where that gains much. They are compressed too if the link
// to other hosts turns out slower than compressing.
package shuffle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// A lane is one message in flight each way.
const networkLanes, mostLanes = 4, 8

// AnyRank receives from whichever rank sends first.
const AnyRank = cluster.AnyRank

// Transport connects a rank to the others. Send and Receive are called from several
// goroutines at once, and end when their context does. Exchange and Fixup each need
// a transport that carries no other messages meanwhile, not even the other's.
type Transport interface {
	// Rank returns this rank's number, from 0.
	Rank() int
	// Size returns the number of ranks.
	Size() int
	// SharesHost reports whether messages to a rank stay off the network.
	SharesHost(rank int) bool
	// Sum returns the sums of each rank's values, place by place, once all have called it.
	Sum(ctx context.Context, values ...int64) ([]int64, error)
	// Send returns once data may be reused.
	Send(ctx context.Context, to int, data []byte) error
	// Receive waits for a message from a rank, or from AnyRank. It may return it in buffer.
	Receive(ctx context.Context, from int, buffer []byte) (data []byte, sender int, err error)
}

// Exchange sends slice k to rank k, and returns the runs that make up this
// rank's slice and the bytes that it sent. It takes over the slices. What
// arrives is only stored: a merge that waited on the network could deadlock.
// One exchange may follow another on the same transport.
func Exchange(
	ctx context.Context, comm Transport, store *sortpartition.Store, slices []sortpartition.Runs, threads int,
) (own sortpartition.Runs, sent int64, err error) {
	// The sum also keeps a rank from sending to one that is still in an earlier exchange.
	outgoing, counts := address(comm, slices)
	expected, err := comm.Sum(ctx, counts...)
	if err != nil {
		return nil, 0, err
	}

	lanes := countLanes(comm, threads)
	network := &link{threads: min(threads, lanes)}
	group, ctx := errgroup.WithContext(ctx)
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	arrivals := make(chan message)
	for range lanes {
		group.Go(parallel.Guard(func() error { return receive(listening, comm, store, network, arrivals) }))
	}
	group.Go(func() (err error) {
		sent, err = send(ctx, comm, outgoing, lanes, network)
		return err
	})

	var received []chunk
	for int64(len(received)) < expected[comm.Rank()] && ctx.Err() == nil {
		select {
		case arrival := <-arrivals:
			received = append(received, arrival...)
		case <-ctx.Done():
		}
	}
	interrupted := context.Cause(ctx)
	stopListening()
	if err := cmp.Or(group.Wait(), interrupted); err != nil {
		return nil, 0, err
	}
	return append(slices[comm.Rank()], assemble(received)...), sent, nil
}

// countLanes gives a network more than the threads need, or it would stand idle while
// the receivers answer.
func countLanes(comm Transport, threads int) int {
	lanes := min(threads+1, mostLanes)
	for rank := range comm.Size() {
		if !comm.SharesHost(rank) {
			return max(lanes, networkLanes)
		}
	}
	return lanes
}

func send(ctx context.Context, comm Transport, outgoing []message, lanes int, network *link) (int64, error) {
	var sent atomic.Int64
	buffers := make([][]byte, lanes)
	err := parallel.Each(ctx, lanes, len(outgoing), func(ctx context.Context, lane, i int) error {
		to, coding := outgoing[i][0].peer, runs.FrontCoded
		if !comm.SharesHost(to) {
			coding = network.coding()
		}
		done := network.work()
		data, err := outgoing[i].encode(buffers[lane][:0], coding)
		done()
		if err != nil {
			return err
		}
		buffers[lane] = data
		sent.Add(int64(len(data)))
		if !comm.SharesHost(to) {
			defer network.carry(len(data))()
		}
		return comm.Send(ctx, to, data)
	})
	return sent.Load(), err
}

func receive(
	ctx context.Context, comm Transport, store *sortpartition.Store, network *link, arrivals chan<- message,
) error {
	var buffer []byte
	for {
		data, sender, err := comm.Receive(ctx, AnyRank, buffer)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		done := network.work()
		arrival, err := decode(store, sender, data)
		done()
		if err != nil {
			return fmt.Errorf("receiving from rank %d: %w", sender, err)
		}
		select {
		case arrivals <- arrival:
		case <-ctx.Done():
		}
		buffer = data
	}
}

// assemble puts the chunks of each run together again.
func assemble(received []chunk) (own sortpartition.Runs) {
	slices.SortFunc(received, func(a, b chunk) int {
		return cmp.Or(cmp.Compare(a.peer, b.peer), cmp.Compare(a.number, b.number))
	})
	var parts sortpartition.Runs
	for i, s := range received {
		parts = append(parts, s.records)
		if i+1 == len(received) || received[i+1].peer != s.peer || received[i+1].run != s.run {
			own, parts = append(own, runs.Concat(parts...)), parts[:0]
		}
	}
	return own
}
