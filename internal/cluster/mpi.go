//go:build cgo

package cluster

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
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

// mpiTransport passes every operation to one goroutine, the only one that calls
// MPI. That goroutine never blocks in MPI, so heartbeats always get through.
type mpiTransport struct {
	operations chan *operation
	stop       chan struct{}
	stopped    chan struct{}
	timeout    time.Duration
}

type operation struct {
	ctx     context.Context
	sending bool
	peer    int
	tag     Tag
	data    []byte
	request *request // nil until the transfer starts
	pinner  runtime.Pinner
	done    chan error
}

func startMPI(timeout time.Duration) (*Comm, error) {
	t := &mpiTransport{
		operations: make(chan *operation, 256),
		stop:       make(chan struct{}),
		stopped:    make(chan struct{}),
		timeout:    cmp.Or(timeout, math.MaxInt64),
	}
	comm := &Comm{link: t}
	started := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		initMPI()
		disableNagleOnAllSockets()
		comm.rank, comm.size = mpi.WorldRank(), mpi.WorldSize()
		started <- returnErrors()
		unfinished := t.poll(mpi.NewCommunicator(nil))
		mpi.Stop()
		for _, op := range unfinished {
			op.pinner.Unpin()
		}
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

func (t *mpiTransport) send(ctx context.Context, to int, tag Tag, data []byte) error {
	return t.perform(&operation{ctx: ctx, sending: true, peer: to, tag: tag, data: data})
}

func (t *mpiTransport) receive(ctx context.Context, from int, tag Tag, buffer []byte) ([]byte, int, error) {
	if from == AnyRank {
		from = mpi.AnySource
	}
	op := &operation{ctx: ctx, peer: from, tag: tag, data: buffer}
	if err := t.perform(op); err != nil {
		return nil, 0, err
	}
	return op.data, op.peer, nil
}

func (t *mpiTransport) perform(op *operation) error {
	op.done = make(chan error, 1)
	select {
	case t.operations <- op:
	case <-op.ctx.Done():
	}
	select {
	case err := <-op.done:
		return err
	case <-op.ctx.Done():
		return context.Cause(op.ctx)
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

// poll drives operations until close, and returns those that are left.
func (t *mpiTransport) poll(world *mpi.Communicator) []*operation {
	var pending []*operation
	lastEvent, yielded := time.Now(), time.Now()
	for {
		select {
		case op := <-t.operations:
			pending, lastEvent = append(pending, op), time.Now()
			continue
		case <-t.stop:
			return pending
		default:
		}
		transferring := false
		pending = slices.DeleteFunc(pending, func(op *operation) bool {
			finished, err := op.advance(world)
			if !finished {
				transferring = transferring || op.request != nil
				return false
			}
			op.pinner.Unpin()
			op.done <- err
			lastEvent = time.Now()
			return true
		})
		if time.Since(yielded) > yieldInterval {
			runtime.Gosched()
			yielded = time.Now()
		}
		rest(time.Since(lastEvent), transferring)
	}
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

func (op *operation) advance(world *mpi.Communicator) (finished bool, err error) {
	if op.request == nil {
		if op.ctx.Err() != nil {
			return true, context.Cause(op.ctx)
		}
		if !op.sending {
			arrived, status := world.Iprobe(op.peer, int(op.tag))
			if !arrived {
				return false, nil
			}
			op.peer, op.data = status.GetSource(), sized(op.data, status.GetCount(mpi.Byte))
		}
		if len(op.data) > 0 {
			op.pinner.Pin(&op.data[0])
		}
		op.request, err = startTransfer(op.sending, op.data, op.peer, op.tag)
		if err != nil {
			return true, err
		}
	}
	return op.request.finished()
}

func sized(buffer []byte, size int) []byte {
	if cap(buffer) < size {
		return make([]byte, size)
	}
	return buffer[:size]
}
