package run

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/rankfold/rankfold/internal/base/child"
)

// How long mpirun gets to end its ranks, and ranks to save their work.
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
	pause          syscall.Signal  // suspends the ranks, if any does
	broken         <-chan struct{} // closed when the job has lost a rank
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
	wait, err := startFollower(command, p.pause)
	if err != nil {
		return 0, err
	}
	// Whatever is in mpirun's process group belongs to this job, and ends with
	// it or with the launcher. The second signal wakes a job that is suspended.
	guard, err := child.StartGuard(`kill -s TERM -- "-$1"; kill -s CONT -- "-$1"`, strconv.Itoa(command.Process.Pid))
	if err != nil {
		return 0, errors.Join(err, command.Process.Kill(), wait())
	}
	defer guard.Finish()
	ended, forced := make(chan struct{}), make(chan bool)
	go func() { forced <- p.stop(ctx, command.Process, ended) }()
	err = wait()
	close(ended)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
		if how := exit.Sys().(syscall.WaitStatus); how.Signaled() {
			status = 128 + int(how.Signal())
		}
	}
	if <-forced { // mpirun may exit with 0 when it is told to
		status = max(status, 1)
	}
	return status, err
}

// stop returns once the process has ended, and reports whether by force.
func (p process) stop(ctx context.Context, target *os.Process, ended <-chan struct{}) (forced bool) {
	select {
	case <-ended:
		return false
	case <-p.broken: // mpirun waits in vain for a host whose link is cut
		if closesWithin(ended, stopTime) {
			return false
		}
	case <-ctx.Done():
		if p.saves && askToSave(target, ended, secondSignal(ctx)) {
			return false
		}
	}
	_ = target.Signal(syscall.SIGTERM)
	if !closesWithin(ended, stopTime) {
		_ = syscall.Kill(-target.Pid, syscall.SIGKILL)
	}
	return true
}

// askToSave reports whether the ranks saved and left. mpirun passes SIGUSR1 on
// and waits, while after SIGTERM it gives the ranks only a second. The signal is
// repeated for ranks that were still starting.
func askToSave(target *os.Process, ended, impatient <-chan struct{}) bool {
	for deadline := time.After(saveTime); ; {
		_ = target.Signal(syscall.SIGUSR1)
		select {
		case <-ended:
			return true
		case <-impatient:
			return false
		case <-deadline:
			return false
		case <-time.After(stopTime):
		}
	}
}

func closesWithin(done <-chan struct{}, wait time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(wait):
		return false
	}
}

// detached keeps Ctrl-C from reaching mpirun beside the launcher's own signal:
// at a second signal mpirun quits and leaves its ranks. Without the terminal,
// ssh also fails instead of waiting at a prompt. A batch job stays in its
// session, by which PBS knows its processes.
func detached() *syscall.SysProcAttr {
	if terminal, err := os.Open("/dev/tty"); err == nil {
		terminal.Close()
		return &syscall.SysProcAttr{Setsid: true}
	}
	return &syscall.SysProcAttr{Setpgid: true}
}
