package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rankfold/rankfold/internal/fault"
	"github.com/rankfold/rankfold/internal/parallel"
)

// lingering is how long the children of a command that has exited may go on
// writing to its output.
const lingering = 2 * time.Second

// errStoppedReading ends the feeding of a command that has closed its input.
var errStoppedReading = errors.New("the command stopped reading")

// process is one run of a command.
type process struct {
	command     *command
	subject     string // what it works on, for messages
	folder      string
	environment []string
	timeout     time.Duration // of silence; 0 waits for ever
	mayFail     bool          // a status other than 0 is no failure
	reporter    *reporter
	lines       *lineReader

	// feed writes the command's input, on a goroutine of its own.
	feed func(write func([]byte) error) error
	// take gets its output in blocks of whole lines, on the caller's goroutine.
	take func(block []byte) error

	transfers atomic.Int64 // through any of the three pipes
	working   atomic.Int32 // how many of feed and take are not waiting for the command
}

// run returns when the command and all that it started are gone.
func (p *process) run(ctx context.Context) error {
	group, err := newProcessGroup()
	if err != nil {
		return fault.File("run", p.command.String(), err)
	}
	defer group.close()
	pipes, err := newPipes()
	if err != nil {
		return fault.File("run", p.command.String(), err)
	}
	defer pipes.close()
	child, err := p.start(group, pipes)
	if err != nil {
		return p.command.startError(err)
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var helpers, readers sync.WaitGroup
	stopOnError := func(work func() error) func() {
		return func() {
			if err := parallel.Guard(work)(); err != nil {
				stop(err)
			}
		}
	}
	p.working.Store(2)
	helpers.Go(stopOnError(func() error { return p.feedInput(pipes.input) }))
	readers.Add(1)
	readers.Go(stopOnError(func() error { return p.reporter.read(watched{pipes.errors, p, false}) }))
	drained, exited := make(chan struct{}), make(chan struct{})
	var exit error
	helpers.Go(func() { readers.Wait(); close(drained) })
	helpers.Go(func() { exit = child.Wait(); close(exited) })
	helpers.Go(func() {
		p.supervise(ctx, stop, exited, drained)
		group.kill()
		pipes.release()
	})
	stopOnError(func() error {
		defer readers.Done()
		defer p.working.Add(-1)
		return p.lines.each(watched{pipes.output, p, true}, p.take)
	})()
	helpers.Wait()
	return p.outcome(context.Cause(ctx), exit)
}

func (p *process) start(group *processGroup, pipes *pipes) (*exec.Cmd, error) {
	defer pipes.closeChildEnds()
	start := func(program string, arguments []string) (*exec.Cmd, error) {
		child := &exec.Cmd{
			Path: program, Args: arguments, Dir: p.folder, Env: p.environment,
			Stdin: pipes.childEnds[0], Stdout: pipes.childEnds[1], Stderr: pipes.childEnds[2],
			SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pgid: group.id()},
		}
		return child, child.Start()
	}
	child, err := start(p.command.program, p.command.arguments)
	if errors.Is(err, syscall.ENOEXEC) { // Java, too, gives a script with no #! to the shell
		return start(shell, append([]string{shell, p.command.program}, p.command.arguments[1:]...))
	}
	return child, err
}

func (p *process) feedInput(input *os.File) error {
	defer p.working.Add(-1)
	err := p.feed(func(data []byte) error {
		p.working.Add(-1)
		defer p.working.Add(1)
		for len(data) > 0 {
			n, err := input.Write(data[:min(len(data), blockSize)])
			if err != nil {
				return errStoppedReading
			}
			p.transfers.Add(1)
			data = data[n:]
		}
		return nil
	})
	if err != nil && !errors.Is(err, errStoppedReading) {
		return err // with the pipe left open, so that the command cannot take a part for the whole
	}
	return input.Close()
}

var errSilent = errors.New("silent")

// supervise returns when it is time to kill what is left of the process group.
func (p *process) supervise(ctx context.Context, stop context.CancelCauseFunc, exited, drained <-chan struct{}) {
	const checks = 10 // in one timeout
	var ticks <-chan time.Time
	if p.timeout > 0 {
		ticks = time.Tick(p.timeout / checks)
	}
	for quiet, seen := 0, int64(0); quiet < checks; {
		select {
		case <-ctx.Done():
			return
		case <-exited:
			select {
			case <-drained:
			case <-ctx.Done():
			case <-time.After(lingering):
			}
			return
		case <-ticks:
			// While we are the slow side, the command has an excuse.
			if quiet++; p.transfers.Load() != seen || p.working.Load() > 0 {
				quiet, seen = 0, p.transfers.Load()
			}
		}
	}
	stop(errSilent)
}

func (p *process) outcome(stopped, exit error) error {
	var what string
	var exitError *exec.ExitError
	switch {
	case errors.Is(stopped, errSilent):
		what = fmt.Sprintf("read and wrote nothing for %v (-D mapreduce.task.timeout sets that limit, in ms)", p.timeout)
	case errors.Is(stopped, errLongLine):
		what = "wrote too much without a line end: " + stopped.Error()
	case stopped != nil:
		return stopped
	case !errors.As(exit, &exitError):
		return exit
	case p.mayFail:
		return nil
	case exitError.Exited():
		what = fmt.Sprintf("exited with status %d", exitError.ExitCode())
	default:
		what = "was ended by " + exitError.String()
	}
	return fmt.Errorf("%s, on %s, %s%s%s", p.command, p.subject, what, p.command.shellHint(), p.reporter.lastWords())
}

// watched reads a command's output, and tells the process that it is alive.
type watched struct {
	pipe    *os.File
	process *process
	isTaken bool // the reader counts in process.working
}

func (w watched) Read(buffer []byte) (int, error) {
	if w.isTaken {
		w.process.working.Add(-1)
		defer w.process.working.Add(1)
	}
	n, err := w.pipe.Read(buffer)
	if errors.Is(err, os.ErrDeadlineExceeded) { // see pipes.release
		if n = readWaiting(w.pipe, buffer); n == 0 {
			return 0, io.EOF
		}
		err = nil
	}
	w.process.transfers.Add(1)
	return n, err
}
