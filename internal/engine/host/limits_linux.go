package host

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// readLimits returns what ulimit -v and -u leave. It looks no further for tasks
// once it is sure of enough.
func readLimits(enough int64) limits {
	l := limits{addresses: math.MaxInt64, tasks: math.MaxInt64, stack: 8 << 20}
	if most, limited := softLimit(unix.RLIMIT_STACK); limited {
		l.stack = most
	}
	if most, limited := softLimit(unix.RLIMIT_AS); limited {
		l.addresses = most - numberAfter(readText("/proc/self/status"), "\nVmSize:")<<10
	}
	most, limited := softLimit(unix.RLIMIT_NPROC)
	isRoot := os.Getuid() == 0 // whom that limit does not bind
	if limited && !isRoot && most-numberAfter(readText("/proc/loadavg"), "/") < enough {
		l.tasks = most - tasksOf(os.Getuid())
	}
	return l
}

func softLimit(resource int) (most int64, limited bool) {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	return int64(limit.Cur), err == nil && limit.Cur < math.MaxInt64
}

// tasksOf counts the threads of all of a user's processes, as ulimit -u does.
func tasksOf(user int) (count int64) {
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		if status := readText(path); numberAfter(status, "\nUid:") == int64(user) {
			count += numberAfter(status, "\nThreads:")
		}
	}
	return count
}

// readText returns "" for the file of a process that has just ended.
func readText(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func numberAfter(text, label string) (number int64) {
	_, rest, _ := strings.Cut(text, label)
	_, _ = fmt.Sscan(rest, &number)
	return number
}
