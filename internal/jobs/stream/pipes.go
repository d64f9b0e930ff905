package stream

import (
	"cmp"
	"errors"
	"math/bits"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankfold/rankfold/internal/base/child"
)

// errStoppedReading ends the feeding of a command that has closed its input.
var errStoppedReading = errors.New("the command stopped reading")

// pipes are a command's standard input, output and error.
type pipes struct {
	input, output, errors pipe
	childEnds             [3]*os.File
}

// pipeSize returns the size for the pipes of so many commands on one host. Wide
// ones let the two sides work longer between switches, but Linux allows one pipe
// 1 MiB, and makes all of a user's new pipes tiny once they have 64 MiB together.
func pipeSize(commands int) int {
	const usual, widest, together = 64 << 10, 1 << 20, 16 << 20
	return min(max(together>>bits.Len(uint(2*commands-1)), usual), widest)
}

func newPipes(size int) (*pipes, error) {
	var p pipes
	var errs [3]error
	p.childEnds[0], p.input.file, errs[0] = os.Pipe()
	p.output.file, p.childEnds[1], errs[1] = os.Pipe()
	p.errors.file, p.childEnds[2], errs[2] = os.Pipe()
	if err := cmp.Or(errs[:]...); err != nil {
		p.close()
		return nil, err
	}
	resize(p.childEnds[0], size)
	resize(p.childEnds[1], size)
	return &p, nil
}

// release ends every wait on the pipes, which a daemon that left the process
// group may hold open. What they hold by now can still be read.
func (p *pipes) release() {
	for _, file := range []*os.File{p.input.file, p.output.file, p.errors.file} {
		_ = file.SetDeadline(time.Now()) // it may be closed already
	}
}

func (p *pipes) closeChildEnds() { closeAll(p.childEnds[:]...) }

func (p *pipes) close() {
	p.closeChildEnds()
	closeAll(p.input.file, p.output.file, p.errors.file)
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // it may be nil, or closed already
	}
}

// pipe is our end of a pipe to or from a command.
type pipe struct {
	file *os.File
	// turns is odd while we wait for the command and after the pipe has ended, and
	// even while we do work of our own.
	turns atomic.Int64
}

func (p *pipe) Read(buffer []byte) (int, error) {
	p.turns.Add(1)
	n, err := p.file.Read(buffer)
	if errors.Is(err, os.ErrDeadlineExceeded) { // released
		n, err = child.Held{Pipe: p.file}.Read(buffer)
	}
	if err == nil {
		p.turns.Add(1)
	}
	return n, err
}

// write goes in blocks, so that a slow reader of much data still shows progress.
func (p *pipe) write(data []byte) error {
	for block := range slices.Chunk(data, blockSize) {
		p.turns.Add(1)
		if _, err := p.file.Write(block); err != nil {
			return errStoppedReading
		}
		p.turns.Add(1)
	}
	return nil
}

func (p *pipe) end() error {
	p.turns.Or(1)
	return p.file.Close()
}

// waitedOn returns a count that grows with all that passes through the pipes, and
// whether we are waiting on every one of them.
func waitedOn(watched []*pipe) (progress int64, waiting bool) {
	waiting = true
	for _, p := range watched {
		turns := p.turns.Load()
		progress, waiting = progress+turns, waiting && turns%2 == 1
	}
	return progress, waiting
}
