package stream

import (
	"cmp"
	"os"
	"syscall"
	"time"
)

// pipes are a command's standard input, output and error.
type pipes struct {
	input, output, errors *os.File
	childEnds             [3]*os.File
}

func newPipes() (*pipes, error) {
	var p pipes
	var errs [3]error
	p.childEnds[0], p.input, errs[0] = os.Pipe()
	p.output, p.childEnds[1], errs[1] = os.Pipe()
	p.errors, p.childEnds[2], errs[2] = os.Pipe()
	if err := cmp.Or(errs[:]...); err != nil {
		p.close()
		return nil, err
	}
	widen(p.childEnds[0])
	widen(p.childEnds[1])
	return &p, nil
}

// release ends every wait on the pipes, which a daemon that left the process
// group may hold open. What they hold by now can still be had with readWaiting.
func (p *pipes) release() {
	for _, end := range []*os.File{p.input, p.output, p.errors} {
		_ = end.SetDeadline(time.Now()) // it may be closed already
	}
}

func readWaiting(pipe *os.File, buffer []byte) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) { n, _ = syscall.Read(int(descriptor), buffer) })
	}
	return max(n, 0)
}

func (p *pipes) closeChildEnds() { closeAll(p.childEnds[:]...) }

func (p *pipes) close() {
	p.closeChildEnds()
	closeAll(p.input, p.output, p.errors)
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // it may be nil, or closed already
	}
}
