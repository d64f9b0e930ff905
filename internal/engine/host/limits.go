package host

import (
	"fmt"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// A thread of the job takes up to tasksPerThread of the system's, since Go starts
// another for each that waits in a system call. A rank needs spareTasks besides.
const (
	tasksPerThread = 3
	spareTasks     = 6
)

const (
	heapStep    = 64 << 20 // Go reserves addresses for its heap in such steps
	leastMemory = 16 << 20
)

// limits are what ulimit leaves, beyond what is in use.
type limits struct {
	addresses int64 // bytes, for this process
	tasks     int64 // threads and processes, for all of the user's on this host
	stack     int64 // the addresses that each thread takes
}

func tasksFor(threads int) int64 { return spareTasks + tasksPerThread*int64(threads) }

// fit lowers the share to the limits, since Go's runtime crashes when it is refused
// a thread or memory. It returns the flag of ulimit that lowered the threads, if any.
func (s *Share) fit(l limits) (threadsLimit string, err error) {
	tasks := l.tasks / int64(s.Ranks)
	if tasks < spareTasks {
		return "", fmt.Errorf("ulimit -u leaves a rank %d more threads, and it needs %d; "+
			"raise the limit, end other processes of yours, or start fewer ranks here", max(tasks, 0), spareTasks)
	}
	lowerThreads := func(tasks int64, flag string) {
		if most := max(1, (tasks-spareTasks)/tasksPerThread); most < int64(s.Threads) {
			s.Threads, threadsLimit = int(most), flag
		}
	}
	lowerThreads(tasks, "-u")
	lowerThreads(l.addresses/3/l.stack, "-v")
	// Half, since Go's heap keeps the addresses that it has once used.
	most := memory.Size((l.addresses - heapStep - tasksFor(s.Threads)*l.stack) / 2)
	if most < leastMemory {
		return "", fmt.Errorf("ulimit -v leaves too little memory; raise it by at least %v", 2*(leastMemory-most))
	}
	s.Memory = min(s.Memory, most)
	return threadsLimit, nil
}
