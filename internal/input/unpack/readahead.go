package unpack

import (
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

const blocksAhead = 4

// ReadAhead decompresses on a goroutine of its own while the caller works.
type ReadAhead struct {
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

// StartReadAhead starts the goroutine, which must be stopped.
func StartReadAhead(from io.Reader, budget *memory.Budget) *ReadAhead {
	ahead := &ReadAhead{
		budget:  budget,
		full:    make(chan block, blocksAhead),
		empty:   make(chan []byte, blocksAhead),
		stopped: make(chan struct{}),
	}
	// The blocks are on the Go heap, because Stop cannot always wait.
	budget.Charge(blocksAhead * chunk.Size)
	for range blocksAhead {
		ahead.empty <- make([]byte, chunk.Size)
	}
	go ahead.run(from)
	return ahead
}

func (a *ReadAhead) run(from io.Reader) {
	defer close(a.full)
	for {
		select {
		case <-a.stopped:
			return
		case data := <-a.empty:
			n, err := chunk.Fill(from, data)
			a.full <- block{data[:n], err}
			if err != nil {
				return
			}
		}
	}
}

func (a *ReadAhead) Read(p []byte) (int, error) {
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
	close(a.stopped)
	for wait {
		_, wait = <-a.full
	}
	a.budget.Charge(-blocksAhead * chunk.Size)
}
