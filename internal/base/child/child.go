// Package child starts other processes, passes on all that they write, and sees
// to it that they end with this one.
package child

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// largestPipe is the most that an unprivileged process can make a pipe hold.
const largestPipe = 1 << 20

// Start starts command. Its result takes the place of command.Wait, and may be
// called more than once. Stdout and Stderr are written from separate goroutines.
//
// os/exec offers two ways to wait, and mpirun needs a third. Waiting for the end
// of the pipes can take for ever, since an ssh to a lost host keeps them open; and
// WaitDelay drops the rest of the output when its reader is slow.
func Start(command *exec.Cmd) (wait func() error, err error) {
	var pipes []*pipe
	finish := func() (err error) {
		for _, p := range pipes {
			failure := p.finish()
			err = cmp.Or(err, failure)
		}
		return err
	}
	for _, stream := range []*io.Writer{&command.Stdout, &command.Stderr} {
		if _, isFile := (*stream).(*os.File); isFile || *stream == nil {
			continue
		}
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, errors.Join(err, finish())
		}
		defer writer.Close()
		pipes, *stream = append(pipes, startCopying(*stream, reader)), writer
	}
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, finish())
	}
	return sync.OnceValue(func() error {
		exit := command.Wait()
		unpassed := finish()
		return cmp.Or(exit, unpassed)
	}), nil
}

// pipe is the reading end of one of the process's streams.
type pipe struct {
	reader *os.File
	copied chan error
}

func startCopying(out io.Writer, reader *os.File) *pipe {
	p := &pipe{reader, make(chan error, 1)}
	go func() {
		defer reader.Close()
		_, err := io.Copy(out, reader)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_, err = io.Copy(out, io.LimitReader(Held{reader}, largestPipe))
		}
		p.copied <- err
	}()
	return p
}

// finish returns once what the pipe now holds has been passed on.
func (p *pipe) finish() error {
	_ = p.reader.SetReadDeadline(time.Now()) // it is closed if the copy has ended
	return <-p.copied
}

// Held reads what a pipe holds, and ends instead of waiting for more.
type Held struct{ Pipe *os.File }

func (h Held) Read(buffer []byte) (n int, err error) {
	raw, err := h.Pipe.SyscallConn()
	if err != nil {
		return 0, err
	}
	// os.Pipe's reading end does not block.
	if err := raw.Control(func(descriptor uintptr) { n, _ = syscall.Read(int(descriptor), buffer) }); err != nil {
		return 0, err
	}
	if n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}
