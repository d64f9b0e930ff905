package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// suite is what every transport must pass, on every rank.
func suite(ctx context.Context, c *Comm) error {
	checks := []func(context.Context, *Comm) error{
		checkRing, checkCrowd, checkCollectives, checkStreams, checkCancelling,
	}
	for _, check := range checks {
		if err := check(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func checkRing(ctx context.Context, c *Comm) error {
	sizes, next, previous := []int{0, 4, 1 << 20, 1}, (c.rank+1)%c.size, (c.rank+c.size-1)%c.size
	sent := make(chan error, 1)
	go func() {
		var err error
		for _, size := range sizes {
			err = errors.Join(err, c.Send(ctx, next, TagExchange, bytes.Repeat([]byte{byte(c.rank)}, size)))
		}
		sent <- err
	}()
	for _, size := range sizes {
		got, sender, err := c.Receive(ctx, AnyRank, TagExchange, make([]byte, 0, 16))
		if err != nil {
			return err
		}
		if sender != previous || !bytes.Equal(got, bytes.Repeat([]byte{byte(previous)}, size)) {
			return fmt.Errorf("received %d bytes from %d, want %d from %d", len(got), sender, size, previous)
		}
	}
	return <-sent
}

// checkCrowd has more long messages under way at once than a transport has buffers.
func checkCrowd(ctx context.Context, c *Comm) error {
	const messages, size = 10, 700 << 10
	var group errgroup.Group
	var arrived [messages]atomic.Bool
	for i := range messages {
		group.Go(func() error {
			return c.Send(ctx, (c.rank+1)%c.size, TagOutput, bytes.Repeat([]byte{byte(i)}, size+i))
		})
		group.Go(func() error {
			got, _, err := c.Receive(ctx, AnyRank, TagOutput, nil)
			if err != nil {
				return err
			}
			if len(got) != size+int(got[0]) || bytes.Count(got, got[:1]) != len(got) || arrived[got[0]].Swap(true) {
				return fmt.Errorf("message %d is mixed with another", got[0])
			}
			return nil
		})
	}
	return group.Wait()
}

const broadcastSize = 4 << 20

func checkCollectives(ctx context.Context, c *Comm) error {
	rank, size := int64(c.rank), int64(c.size)
	if got, err := c.Sum(ctx, rank, -1); err != nil || !slices.Equal(got, []int64{size * (size - 1) / 2, -size}) {
		return fmt.Errorf("the sums are %v: %w", got, err)
	}
	if got, err := c.SumBefore(ctx, rank, 1); err != nil || !slices.Equal(got, []int64{rank * (rank - 1) / 2, rank}) {
		return fmt.Errorf("the sums before are %v: %w", got, err)
	}
	if got, err := c.Broadcast(ctx, bytes.Repeat([]byte{byte(rank + 7)}, broadcastSize)); err != nil || bytes.Count(got, []byte{7}) != broadcastSize {
		return fmt.Errorf("a broadcast gave %d bytes: %w", len(got), err)
	}
	got, err := AllGatherValues(ctx, c, c.rank)
	if err != nil || len(got) != c.size || !slices.IsSorted(got) || got[c.size-1] != c.size-1 {
		return fmt.Errorf("gathered %v: %w", got, err)
	}
	if own, err := ScatterValues(ctx, c, got); err != nil || own != c.rank {
		return fmt.Errorf("was given %d: %w", own, err)
	}
	if got, err := c.Sum(ctx, math.MinInt64/size, math.MaxInt64/size); err != nil ||
		!slices.Equal(got, []int64{math.MinInt64 / size * size, math.MaxInt64 / size * size}) {
		return fmt.Errorf("the extreme sums are %v: %w", got, err)
	}
	return nil
}

// checkStreams has rank r give r%3 batches.
func checkStreams(ctx context.Context, c *Comm) error {
	const size = streamBatch * 2 / 3
	var got, want []byte
	for rank := range c.size {
		want = append(want, bytes.Repeat([]byte{byte(rank)}, rank%3*size)...)
	}
	left := c.rank % 3
	next := func() ([]byte, error) {
		if left == 0 {
			return nil, nil
		}
		left--
		return bytes.Repeat([]byte{byte(c.rank)}, size), nil
	}
	err := c.AllGatherStreams(ctx, next, func(batch []byte) error {
		got = append(got, batch...)
		return nil
	})
	if err != nil || !bytes.Equal(got, want) {
		return fmt.Errorf("the streams gave %d bytes for %d: %w", len(got), len(want), err)
	}
	return nil
}

func checkCancelling(ctx context.Context, c *Comm) error {
	ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	if _, _, err := c.Receive(ctx, AnyRank, TagFixup, nil); !errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("a cancelled wait gave: %w", err)
	}
	return nil
}

// runAll returns the outcome on each rank that takes part, and the reports made.
func runAll(comms []*Comm, stall time.Duration, job func(context.Context, *Comm) error) (outcomes []error, reports int64) {
	outcomes = make([]error, len(comms))
	var reported atomic.Int64
	var running sync.WaitGroup
	for i, c := range comms {
		running.Go(func() {
			watch := Supervision{StallTimeout: stall, Report: func(*Failure) { reported.Add(1) }}
			outcomes[i] = c.Run(context.Background(), watch, func(ctx context.Context) error { return job(ctx, c) })
		})
	}
	running.Wait()
	return outcomes, reported.Load()
}

func TestInProcess(t *testing.T) {
	for _, size := range []int{1, 2, 5, 8} {
		if outcomes, _ := runAll(InProcess(size), 0, suite); errors.Join(outcomes...) != nil {
			t.Errorf("%d ranks: %v", size, outcomes)
		}
	}
}

func TestOneFailureEndsEveryRank(t *testing.T) {
	outcomes, reports := runAll(InProcess(6), 0, func(ctx context.Context, c *Comm) error {
		if c.rank == 4 {
			return fault.Usagef("wrong")
		}
		return c.Barrier(ctx)
	})
	for _, err := range outcomes {
		var failure *Failure
		if !errors.As(err, &failure) || failure.Rank != 4 || fault.KindOf(err) != fault.Usage || reports != 1 {
			t.Errorf("got %#v, with %d reports", err, reports)
		}
	}
}

func TestASilentRankIsNamed(t *testing.T) { synctest.Test(t, nameASilentRank) }

func nameASilentRank(t *testing.T) {
	for _, silent := range []int{0, 2} {
		comms := slices.Delete(InProcess(3), silent, silent+1)
		start := time.Now()
		// The exit of the lowest rank that is left ends the job.
		barrier := func(ctx context.Context, c *Comm) error { return c.Barrier(ctx) }
		var others sync.WaitGroup
		others.Go(func() { runAll(comms[1:], time.Minute, barrier) })
		outcomes, _ := runAll(comms[:1], time.Minute, barrier)
		took := time.Since(start)
		others.Wait()
		var failure *Failure
		if !errors.As(outcomes[0], &failure) || failure.Rank != silent || !failure.Lost || failure.Kind != fault.Retry {
			t.Errorf("with rank %d silent, got %#v", silent, outcomes[0])
		}
		if took < 45*time.Second || took > time.Minute {
			t.Errorf("with rank %d silent and a minute allowed, the job ended after %v", silent, took)
		}
	}
}

func TestABusyRankIsNotTakenForDead(t *testing.T) { synctest.Test(t, waitForABusyRank) }

func waitForABusyRank(t *testing.T) {
	const stall = time.Minute
	outcomes, _ := runAll(InProcess(3), stall, func(ctx context.Context, c *Comm) error {
		if c.rank == 1 {
			time.Sleep(3 * stall)
		}
		return c.Barrier(ctx)
	})
	if err := errors.Join(outcomes...); err != nil {
		t.Error(err)
	}
}
