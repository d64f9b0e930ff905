package stream

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/parallel"
)

// lingering is how long the children of a command that has exited may hold its
// output open in silence.
const lingering = 2 * time.Second

var errSilent = errors.New("silent")

// process is one run of a command.
type process struct {
	command     *command
	subject     string // what it works on, for messages
	folder      string
	environment []string
	timeout     time.Duration // of silence; 0 waits for ever
	mayFail     bool          // a status other than 0 is no failure
	pipeSize    int
	reporter    *reporter
	lines       *lineReader

	// feed writes the command's input, on a goroutine of its own.
	feed func(write func([]byte) error) error
	// take gets its output in blocks of whole lines, on the caller's goroutine.
	take func(block []byte) error

	leftChildren bool // after run: some still held its output open, and were killed
}

// run returns when the command and its process group are gone.
func (p *process) run(ctx context.Context) error {
	group, err := newProcessGroup()
	if err != nil {
		return fault.File("run", p.command.String(), err)
	}
	defer group.Finish()
	pipes, err := newPipes(p.pipeSize)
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
	stopOnError := func(work func() error) {
		if err := parallel.Guard(work)(); err != nil {
			stop(err)
		}
	}
	var helpers, errorReader sync.WaitGroup
	var exit error
	exited, drained := make(chan struct{}), make(chan struct{})
	helpers.Go(func() { exit = child.Wait(); close(exited) })
	helpers.Go(func() {
		stopOnError(func() error { return p.supervise(ctx, pipes, exited, drained) })
		_ = child.Process.Kill() // it may have left the group
		group.kill()
		pipes.release()
	})
	helpers.Go(func() { stopOnError(func() error { return p.feedInput(&pipes.input) }) })
	errorReader.Go(func() { stopOnError(func() error { return p.reporter.read(&pipes.errors) }) })
	stopOnError(func() error { return p.lines.each(&pipes.output, p.take) })
	errorReader.Wait()
	close(drained)
	helpers.Wait()
	return p.outcome(context.Cause(ctx), exit)
}

func (p *process) start(group processGroup, pipes *pipes) (*exec.Cmd, error) {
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

func (p *process) feedInput(input *pipe) error {
	if err := p.feed(input.write); err != nil && !errors.Is(err, errStoppedReading) {
		return err // with the pipe left open, so that the command cannot take a part for the whole
	}
	return input.end()
}

// supervise returns when it is time to kill what is left of the process group.
func (p *process) supervise(ctx context.Context, pipes *pipes, exited, drained <-chan struct{}) error {
	if fallsSilent(ctx, p.timeout, exited, &pipes.input, &pipes.output, &pipes.errors) {
		return errSilent
	}
	// Standard error no longer counts: a script may have left a loop that reports its status.
	p.leftChildren = fallsSilent(ctx, lingering, drained, &pipes.input, &pipes.output)
	return nil
}

// fallsSilent reports whether we have waited on all the pipes for as long as limit,
// before done closes. It counts ticks and not time, so that a job may be suspended.
func fallsSilent(ctx context.Context, limit time.Duration, done <-chan struct{}, watched ...*pipe) bool {
	const checks = 10
	ticks := time.Tick(limit / checks) // with no limit, it never ticks
	for quiet, seen := 0, int64(0); quiet < checks; {
		select {
		case <-ctx.Done():
			return false
		case <-done:
			return false
		case <-ticks:
		}
		progress, waiting := waitedOn(watched)
		quiet++
		if progress != seen || !waiting {
			quiet, seen = 0, progress
		}
	}
	return true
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
	return fmt.Errorf("%s, on %s, %s%s%s", p.command, p.subject, what, p.command.shellHint(), p.reporter.errorTail())
}
