package unpack

import (
	"io"
	"runtime"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

const (
	blocksAhead = 4
	// readAheadFrom is how much text shows that a goroutine may repay its start. By then
	// the other threads have opened their files too.
	readAheadFrom = 2 << 20
)

// streams counts the ReadAheads of the process, each of which keeps a core busy.
var streams atomic.Int64

// ReadAhead decompresses on a goroutine of its own while the caller works. It starts
// that only once a core is idle, since passing text between busy cores costs time.
type ReadAhead struct {
	from    io.Reader
	finish  func()
	given   int // before the start
	budget  *memory.Budget
	full    chan block
	empty   chan []byte
	stopped chan struct{}
	current block
	unread  []byte
}

type block struct {
	data []byte
	err  error
}

// NewReadAhead returns a reader that must be stopped. finish is called after the
// last read of from.
func NewReadAhead(from io.Reader, finish func(), budget *memory.Budget) *ReadAhead {
	streams.Add(1)
	return &ReadAhead{from: from, finish: finish, budget: budget}
}

func (a *ReadAhead) start() {
	a.full, a.empty = make(chan block, blocksAhead), make(chan []byte, blocksAhead)
	a.stopped = make(chan struct{})
	// The blocks are on the Go heap, because Stop cannot always wait.
	a.budget.Charge(blocksAhead * chunk.Size)
	for range blocksAhead {
		a.empty <- make([]byte, chunk.Size)
	}
	go a.run()
}

func (a *ReadAhead) run() {
	defer close(a.full)
	defer a.finish()
	for {
		select {
		case <-a.stopped:
			return
		case data := <-a.empty:
			n, err := chunk.Fill(a.from, data)
			a.full <- block{data[:n], err}
			if err != nil {
				return
			}
		}
	}
}

func (a *ReadAhead) Read(p []byte) (int, error) {
	if a.full == nil {
		if a.given < readAheadFrom || streams.Load() >= int64(runtime.NumCPU()) {
			n, err := a.from.Read(p)
			a.given += n
			return n, err
		}
		a.start()
	}
	if len(a.unread) == 0 && a.current.err == nil {
		if a.current.data != nil {
			a.empty <- a.current.data
		}
		a.current = <-a.full
		a.unread = a.current.data
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	if len(a.unread) > 0 {
		return n, nil
	}
	return n, a.current.err
}

// Stop ends the goroutine. One that may be stuck on a pipe is not to be waited for.
func (a *ReadAhead) Stop(wait bool) {
	streams.Add(-1)
	if a.full == nil {
		a.finish()
		return
	}
	close(a.stopped)
	for wait {
		_, wait = <-a.full
	}
	a.budget.Charge(-blocksAhead * chunk.Size)
}
