package source

import (
	"io"

	"github.com/rankfold/rankfold/internal/memory"
)

const blocksAhead = 4

// readAhead decompresses on a goroutine of its own while the caller works.
type readAhead struct {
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

func startReadAhead(from io.Reader, budget *memory.Budget) *readAhead {
	ahead := &readAhead{
		budget:  budget,
		full:    make(chan block, blocksAhead),
		empty:   make(chan []byte, blocksAhead),
		stopped: make(chan struct{}),
	}
	// The blocks are on the Go heap, because stop cannot always wait.
	budget.Charge(blocksAhead * chunkSize)
	for range blocksAhead {
		ahead.empty <- make([]byte, chunkSize)
	}
	go ahead.run(from)
	return ahead
}

func (a *readAhead) run(from io.Reader) {
	defer close(a.full)
	for {
		select {
		case <-a.stopped:
			return
		case data := <-a.empty:
			n, err := fill(from, data)
			if a.full <- (block{data[:n], err}); err != nil {
				return
			}
		}
	}
}

func (a *readAhead) Read(p []byte) (int, error) {
	if len(a.unread) == 0 && a.current.err == nil {
		if a.current.data != nil {
			a.empty <- a.current.data
		}
		a.current = <-a.full
		a.unread = a.current.data
	}
	n := copy(p, a.unread)
	if a.unread = a.unread[n:]; len(a.unread) > 0 {
		return n, nil
	}
	return n, a.current.err
}

// stop ends the goroutine, and waits for it if it cannot be stuck on a pipe.
func (a *readAhead) stop(wait bool) {
	close(a.stopped)
	for wait {
		_, wait = <-a.full
	}
	a.budget.Charge(-blocksAhead * chunkSize)
}
