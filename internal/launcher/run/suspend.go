package run

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/child"
)

// followers holds the processes that are detached from the terminal, which
// Ctrl-Z and fg must reach. It is locked while one starts, so none is missed.
var followers = struct {
	sync.Mutex
	pause map[*os.Process]syscall.Signal
}{pause: map[*os.Process]syscall.Signal{}}

// startFollower starts a command that pause suspends; 0 leaves it running.
func startFollower(command *exec.Cmd, pause syscall.Signal) (wait func() error, err error) {
	followers.Lock()
	defer followers.Unlock()
	waitForChild, err := child.Start(command)
	if err != nil {
		return nil, err
	}
	followers.pause[command.Process] = pause
	return func() error {
		err := waitForChild()
		followers.Lock()
		defer followers.Unlock()
		delete(followers.pause, command.Process)
		return err
	}, nil
}

func handleSuspension() {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT)
	go func() {
		var suspended []int
		for received := range signals {
			if received == syscall.SIGTSTP {
				followers.Lock()
				suspended = append(suspended, suspendFollowers()...)
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
				followers.Unlock()
				continue
			}
			for _, group := range suspended {
				_ = syscall.Kill(-group, syscall.SIGCONT)
			}
			suspended = nil
		}
	}()
}

// suspendFollowers returns the process groups that it has suspended.
func suspendFollowers() (groups []int) {
	for process, pause := range followers.pause {
		if pause == 0 {
			Say("the ranks go on, since only Open MPI's mpirun can suspend them")
			continue
		}
		_ = syscall.Kill(-process.Pid, pause)
		groups = append(groups, process.Pid)
	}
	return groups
}
