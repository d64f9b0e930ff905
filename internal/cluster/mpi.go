//go:build cgo

package cluster

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	mpi "github.com/sbromberger/gompi"
	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// The poller spins briefly after any activity, then sleeps for a fraction of
// the time that it has been idle, so that a waiting rank leaves its core free.
const (
	spinTime           = 50 * time.Microsecond
	longestSleep       = 2 * time.Millisecond
	longestActiveSleep = 100 * time.Microsecond // large messages move only while polled
	activeTime         = 100 * time.Millisecond
	// Go's runtime takes a goroutine that has not yielded for 10 ms as stuck, and
	// then wakes its monitor thread every 20 µs.
	yieldInterval = 5 * time.Millisecond
)

// mpiTransport passes every transfer to one goroutine, the poller, which alone calls
// MPI. It never blocks in MPI, so heartbeats always get through.
type mpiTransport struct {
	transfers chan *transfer
	stop      chan struct{}
	stopped   chan struct{}
	timeout   time.Duration

	// Each conversation has its own buffers, so that none can hold up another.
	outgoing, incoming [tagCount]*bufferPool
	longMessages       atomic.Uint32

	// These are the poller's own.
	world      *mpi.Communicator
	pending    []*transfer
	unreceived int64 // fragments sent, less those received
	lastEvent  time.Time
	yielded    time.Time
}

// transfer is one request to the poller: for a buffer, or to move one fragment.
type transfer struct {
	ctx       context.Context
	action    action
	peer, tag int
	pool      *bufferPool
	buffer    []byte   // from pool, once there is one
	request   *request // nil until the transfer starts
	done      chan error
}

type action int

const (
	reserving action = iota
	sending
	receiving
)

func startMPI(timeout time.Duration) (*Comm, error) {
	t := &mpiTransport{
		transfers: make(chan *transfer, 256),
		stop:      make(chan struct{}),
		stopped:   make(chan struct{}),
		timeout:   cmp.Or(timeout, math.MaxInt64),
	}
	for tag := range tagCount {
		t.outgoing[tag], t.incoming[tag] = newBufferPool(tag), newBufferPool(tag)
	}
	comm := &Comm{link: t, damage: make(chan error, 1)}
	started := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if err := initMPI(); err != nil {
			started <- err
			return
		}
		disableNagleOnAllSockets()
		comm.rank, comm.size, t.world = mpi.WorldRank(), mpi.WorldSize(), mpi.NewCommunicator(nil)
		started <- nil
		t.poll()
		_ = t.drain() // the job has its outcome, and only a warning may come of this
		mpi.Stop()
		close(t.stopped)
	}()
	select {
	case err := <-started:
		return comm, err
	case <-time.After(t.timeout):
		return nil, fault.New(fault.Retry, "MPI did not start within %v: some rank is missing or cannot be reached; "+
			"check the hosts with launcher doctor, or raise --stall-timeout", timeout)
	}
}

// perform leaves the buffer to the caller, unless it fails.
func (t *mpiTransport) perform(move *transfer) error {
	move.done = make(chan error, 1)
	select {
	case t.transfers <- move:
	case <-move.ctx.Done():
		move.pool.put(move.buffer)
		return context.Cause(move.ctx)
	}
	select {
	case err := <-move.done:
		if err != nil {
			move.pool.put(move.buffer)
		}
		return err
	case <-move.ctx.Done():
		go func() {
			<-move.done // MPI may be using the buffer until then
			move.pool.put(move.buffer)
		}()
		return context.Cause(move.ctx)
	}
}

// close stops MPI. Without every rank that would hang, so then the process just
// exits, which makes mpirun end the rest.
func (t *mpiTransport) close(orderly bool) {
	if orderly {
		close(t.stop)
		select {
		case <-t.stopped:
			return
		case <-time.After(t.timeout):
		}
	}
	startMPIRunWatchdog()
}

// poll drives transfers until close.
func (t *mpiTransport) poll() {
	for {
		select {
		case move := <-t.transfers:
			t.pending, t.lastEvent = append(t.pending, move), time.Now()
		case <-t.stop:
			return
		default:
			t.advanceAll()
		}
	}
}

func (t *mpiTransport) advanceAll() {
	transferring := false
	t.pending = slices.DeleteFunc(t.pending, func(move *transfer) bool {
		finished, err := t.advance(move)
		if !finished {
			transferring = transferring || move.request != nil
			return false
		}
		move.done <- err
		t.lastEvent = time.Now()
		return true
	})
	if time.Since(t.yielded) > yieldInterval {
		runtime.Gosched()
		t.yielded = time.Now()
	}
	rest(time.Since(t.lastEvent), transferring)
}

func rest(idle time.Duration, transferring bool) {
	if idle <= spinTime {
		return
	}
	pause := min(idle/8, longestSleep)
	if transferring && idle < activeTime {
		pause = min(pause, longestActiveSleep)
	}
	// Go's timers would round this up to a millisecond.
	timeout := unix.NsecToTimeval(pause.Nanoseconds())
	_, _ = unix.Select(0, nil, nil, nil, &timeout)
}

func (t *mpiTransport) advance(move *transfer) (finished bool, err error) {
	if move.request != nil {
		return move.request.finished()
	}
	if move.ctx.Err() != nil {
		return true, context.Cause(move.ctx)
	}
	switch move.action {
	case reserving:
		move.buffer, err = move.pool.get()
		return move.buffer != nil || err != nil, err
	case receiving:
		arrived, status := t.world.Iprobe(move.peer, move.tag)
		if !arrived {
			return false, nil
		}
		if move.buffer, err = move.pool.get(); move.buffer == nil {
			return err != nil, err
		}
		// MPI fails the transfer if the fragment is longer.
		move.buffer = move.buffer[:min(status.GetCount(mpi.Byte), len(move.buffer))]
		move.peer, move.tag = status.GetSource(), status.GetTag()
		t.unreceived--
	case sending:
		t.unreceived++
	}
	if move.request, err = startTransfer(move.action == sending, move.buffer, move.peer, move.tag); err != nil {
		return true, err
	}
	return move.request.finished()
}

// drain receives and drops all that is still on its way, as MPI_Finalize demands.
// UCX would warn of each such message on standard output, among a job's rows.
// No rank sends any more, so all has arrived once the ranks' counts add up to zero.
func (t *mpiTransport) drain() error {
	t.pending = slices.DeleteFunc(t.pending, func(move *transfer) bool { return move.request == nil })
	t.lastEvent = time.Now()
	counts, err := allocate[int64](2)
	if err != nil {
		return err
	}
	discard := &transfer{pool: &bufferPool{size: longFragment, unmade: 1}}
	for allArrived := false; !allArrived; allArrived = counts[1] == 0 {
		counts[0] = t.unreceived
		sum, err := startSum(counts)
		for summed := false; err == nil && !summed; summed, err = sum.finished() {
			if !slices.Contains(t.pending, discard) {
				discard.pool.put(discard.buffer)
				*discard = transfer{
					ctx: context.Background(), action: receiving, peer: mpi.AnySource, tag: mpi.AnyTag,
					pool: discard.pool, done: make(chan error, 1),
				}
				t.pending = append(t.pending, discard)
			}
			t.advanceAll()
		}
		if err != nil {
			return err
		}
	}
	for slices.ContainsFunc(t.pending, func(move *transfer) bool { return move.request != nil }) {
		t.advanceAll()
	}
	return nil
}
