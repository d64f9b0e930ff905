// Package shuffle sends each slice of a rank's runs to the rank that reduces it,
// and then finishes the keys that straddle two slices.
//
// A message of the exchange is a stretch of one run: the run's number, the
// message's number among those for that rank, and frames as package sortpartition
// makes them, each with its length in front. The numbers are little-endian.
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
	"github.com/rankfold/rankfold/sortpartition"
)

const (
	messageHeader = 8
	messageSize   = 512 << 10
	// mostLanes bounds the messages that a rank has in flight each way.
	mostLanes = 8
)

// stretch is what one message carries.
type stretch struct {
	peer        int
	run, number uint32
	records     sortpartition.Run
}

// Exchange sends slice k to rank k, and returns the runs that make up this
// rank's slice and the bytes that it sent. It takes over the slices. What
// arrives is only stored: a merge that waited on the network could deadlock.
func Exchange(ctx context.Context, comm *cluster.Comm, store *sortpartition.Store, slices [][]sortpartition.Run, threads int) (runs []sortpartition.Run, sent int64, err error) {
	lanes := min(threads+1, mostLanes)
	group, ctx := errgroup.WithContext(ctx)
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	arrivals, expected := make(chan stretch), make(chan int64, 1)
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

	var received []stretch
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
func address(comm *cluster.Comm, slices [][]sortpartition.Run) (outgoing []stretch, counts []int64) {
	counts = make([]int64, comm.Size())
	for step := 1; step < comm.Size(); step++ {
		to := (comm.Rank() + step) % comm.Size()
		for i, run := range slices[to] {
			for chunk := range run.Chunks(messageSize) {
				outgoing = append(outgoing, stretch{to, uint32(i), uint32(counts[to]), chunk})
				counts[to]++
			}
		}
	}
	return outgoing, counts
}

func send(ctx context.Context, comm *cluster.Comm, outgoing []stretch, lanes int) (int64, error) {
	var sent atomic.Int64
	buffers := make([][]byte, lanes)
	err := parallel.Each(ctx, lanes, len(outgoing), func(ctx context.Context, lane, i int) (err error) {
		if buffers[lane], err = outgoing[i].encode(buffers[lane][:0]); err != nil {
			return err
		}
		sortpartition.Release(outgoing[i].records)
		sent.Add(int64(len(buffers[lane])))
		return comm.Send(ctx, outgoing[i].peer, cluster.TagExchange, buffers[lane])
	})
	return sent.Load(), err
}

func receive(ctx context.Context, comm *cluster.Comm, store *sortpartition.Store, arrivals chan<- stretch) error {
	var buffer []byte
	for {
		message, sender, err := comm.Receive(ctx, cluster.AnyRank, cluster.TagExchange, buffer)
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

func (s stretch) encode(message []byte) ([]byte, error) {
	message = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(message, s.run), s.number)
	return s.records.AppendFrames(message, false)
}

func decode(store *sortpartition.Store, sender int, message []byte) (stretch, error) {
	var records sortpartition.Run
	err := sortpartition.ErrDamaged
	if len(message) >= messageHeader {
		records, err = store.ReadFrames(message[messageHeader:])
	}
	if err != nil {
		return stretch{}, fmt.Errorf("receiving from rank %d: %w", sender, err)
	}
	return stretch{sender, binary.LittleEndian.Uint32(message), binary.LittleEndian.Uint32(message[4:]), records}, nil
}

// assemble puts the stretches of each run together again.
func assemble(received []stretch) (runs []sortpartition.Run) {
	slices.SortFunc(received, func(a, b stretch) int {
		return cmp.Or(cmp.Compare(a.peer, b.peer), cmp.Compare(a.number, b.number))
	})
	var parts []sortpartition.Run
	for i, s := range received {
		parts = append(parts, s.records)
		if i+1 == len(received) || received[i+1].peer != s.peer || received[i+1].run != s.run {
			runs, parts = append(runs, sortpartition.Concat(parts...)), parts[:0]
		}
	}
	return runs
}
