package launch

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// How long a starter gets to end its ranks, and ranks to save their work.
const (
	stopTime = 10 * time.Second
	saveTime = 2 * time.Minute
)

// process is an mpirun, or a rank that needs none.
type process struct {
	line           []string
	dir            string
	stdin          io.Reader
	stdout, stderr io.Writer
	saves          bool            // the ranks have a checkpoint
	failed         <-chan struct{} // closed when a rank has reported the job's failure
}

// run returns the exit status, as a shell gives it. When ctx ends it stops the
// process, more firmly at each step.
func (p process) run(ctx context.Context) (status int, err error) {
	command := exec.Command(p.line[0], p.line[1:]...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = p.dir, p.stdin, p.stdout, p.stderr
	if p.stdin == nil {
		// MPICH's mpirun can die of SIGPIPE when it tells a quick rank that its input has ended.
		neverEnding, held, err := os.Pipe()
		if err != nil {
			return 0, err
		}
		defer neverEnding.Close()
		defer held.Close()
		command.Stdin = neverEnding
	}
	command.SysProcAttr = detached()
	// An ssh to a lost host can keep the pipes open for ever.
	command.WaitDelay = stopTime
	if err := command.Start(); err != nil {
		return 0, err
	}
	ended := make(chan struct{})
	go p.stop(ctx, command.Process, ended)
	err = command.Wait()
	close(ended)
	// Whatever is left in the starter's process group belongs to this job.
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGTERM)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if wait := exit.Sys().(syscall.WaitStatus); wait.Signaled() {
			return 128 + int(wait.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return 0, nil
	}
	return 0, err
}

func (p process) stop(ctx context.Context, target *os.Process, ended <-chan struct{}) {
	survives := func(wait time.Duration, cutShort <-chan struct{}) bool {
		select {
		case <-ended:
			return false
		case <-cutShort:
		case <-time.After(wait):
		}
		return true
	}
	select {
	case <-ended:
		return
	case <-p.failed: // mpirun waits in vain for a host whose link is cut
		if !survives(stopTime, nil) {
			return
		}
	case <-ctx.Done():
		// mpirun passes SIGUSR1 on and waits; after SIGTERM it gives ranks one second.
		if p.saves {
			_ = target.Signal(syscall.SIGUSR1)
			if !survives(saveTime, secondSignal(ctx)) {
				return
			}
		}
	}
	_ = target.Signal(syscall.SIGTERM)
	if survives(stopTime, nil) {
		_ = syscall.Kill(-target.Pid, syscall.SIGKILL)
	}
}

// detached keeps Ctrl-C from reaching mpirun beside the launcher's own signal:
// at a second signal mpirun quits and leaves its ranks. Without the terminal,
// ssh also fails instead of waiting at a prompt. A batch job stays in its
// session, by which PBS knows its processes.
func detached() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if terminal, err := os.Open("/dev/tty"); err == nil {
		terminal.Close()
		attributes = &syscall.SysProcAttr{Setsid: true}
	}
	endWithParent(attributes)
	return attributes
}
