// Package shuffle sends each slice of a rank's runs to the rank that reduces it,
// and then finishes the keys that straddle two slices.
//
// A message of the exchange is a chunk of one run: the run's number, the
// message's number among those for that rank, and the frames of its blocks,
// each with a checksum and its length in front. The numbers are little-endian.
//
//	| run (4) | number (4) | frame | frame | …
package shuffle

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

const (
	messageHeader = 8
	messageSize   = 512 << 10
	// mostLanes bounds the messages that a rank has in flight each way.
	mostLanes = 8
)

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
	// Sum returns the sums of each rank's values, place by place. All ranks call it.
	Sum(ctx context.Context, values ...int64) ([]int64, error)
	// Send returns once data may be reused.
	Send(ctx context.Context, to int, data []byte) error
	// Receive waits for a message from a rank, or from AnyRank. It may return it in buffer.
	Receive(ctx context.Context, from int, buffer []byte) (data []byte, sender int, err error)
}

// chunk is what one message carries.
type chunk struct {
	peer        int
	run, number uint32
	records     sortpartition.Run
}

// Exchange sends slice k to rank k, and returns the runs that make up this
// rank's slice and the bytes that it sent. It takes over the slices. What
// arrives is only stored: a merge that waited on the network could deadlock.
func Exchange(
	ctx context.Context, comm Transport, store *sortpartition.Store, slices []sortpartition.Runs, threads int,
) (own sortpartition.Runs, sent int64, err error) {
	lanes := min(threads+1, mostLanes)
	group, ctx := errgroup.WithContext(ctx)
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	arrivals, expected := make(chan chunk), make(chan int64, 1)
	for range lanes {
		group.Go(parallel.Guard(func() error { return receive(listening, comm, store, arrivals) }))
	}
	group.Go(func() error {
		outgoing, counts := address(comm, slices)
		if sent, err = send(ctx, comm, outgoing, lanes); err != nil {
			return err
		}
		totals, err := comm.Sum(ctx, counts...)
		if err == nil {
			expected <- totals[comm.Rank()]
		}
		return err
	})

	var received []chunk
	for total := int64(-1); int64(len(received)) != total && ctx.Err() == nil; {
		select {
		case arrival := <-arrivals:
			received = append(received, arrival)
		case total = <-expected:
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

// address lists the messages to send, and counts them by receiver. Each rank
// starts with its neighbour, so that no receiver is rushed by all at once.
func address(comm Transport, slices []sortpartition.Runs) (outgoing []chunk, counts []int64) {
	counts = make([]int64, comm.Size())
	for step := 1; step < comm.Size(); step++ {
		to := (comm.Rank() + step) % comm.Size()
		for i, run := range slices[to] {
			for records := range runs.Chunks(run, messageSize) {
				outgoing = append(outgoing, chunk{to, uint32(i), uint32(counts[to]), records})
				counts[to]++
			}
		}
	}
	return outgoing, counts
}

func send(ctx context.Context, comm Transport, outgoing []chunk, lanes int) (int64, error) {
	var sent atomic.Int64
	buffers := make([][]byte, lanes)
	err := parallel.Each(ctx, lanes, len(outgoing), func(ctx context.Context, lane, i int) (err error) {
		if buffers[lane], err = outgoing[i].encode(buffers[lane][:0]); err != nil {
			return err
		}
		outgoing[i].records.Release()
		sent.Add(int64(len(buffers[lane])))
		return comm.Send(ctx, outgoing[i].peer, buffers[lane])
	})
	return sent.Load(), err
}

func receive(ctx context.Context, comm Transport, store *sortpartition.Store, arrivals chan<- chunk) error {
	var buffer []byte
	for {
		message, sender, err := comm.Receive(ctx, AnyRank, buffer)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		arrival, err := decode(store, sender, message)
		if err != nil {
			return err
		}
		select {
		case arrivals <- arrival:
		case <-ctx.Done():
		}
		buffer = message
	}
}

func (s chunk) encode(message []byte) ([]byte, error) {
	message = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(message, s.run), s.number)
	return runs.AppendFrames(message, s.records, runs.FrontCoded)
}

func decode(store *sortpartition.Store, sender int, message []byte) (chunk, error) {
	var records sortpartition.Run
	err := runs.ErrDamaged
	if len(message) >= messageHeader {
		records, err = runs.ReadFrames(store, message[messageHeader:])
	}
	if err != nil {
		return chunk{}, fmt.Errorf("receiving from rank %d: %w", sender, err)
	}
	return chunk{sender, binary.LittleEndian.Uint32(message), binary.LittleEndian.Uint32(message[4:]), records}, nil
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
