package run

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// followers maps each running *os.Process to the syscall.Signal that suspends it.
var followers sync.Map

// followSuspension has Ctrl-Z and fg reach a process that is detached from the
// terminal, until its result is called. A pause of 0 leaves it running.
func followSuspension(process *os.Process, pause syscall.Signal) (end func()) {
	followers.Store(process, pause)
	return func() { followers.Delete(process) }
}

func handleSuspension() {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT)
	go func() {
		var suspended []int
		for received := range signals {
			if received == syscall.SIGTSTP {
				suspended = append(suspended, suspendFollowers()...)
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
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
	for process, pause := range followers.Range {
		if pause == syscall.Signal(0) {
			Say("the ranks go on, since only Open MPI's mpirun can suspend them")
			continue
		}
		group := process.(*os.Process).Pid
		_ = syscall.Kill(-group, pause.(syscall.Signal))
		groups = append(groups, group)
	}
	return groups
}
