package memory

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func adviseHugePages(region []byte) {
	_ = unix.Madvise(region, unix.MADV_HUGEPAGE) // only a hint
}

// PeakResident returns the most memory that this process has had resident.
func PeakResident() int64 {
	// getrusage would include the peak of the program that exec replaced.
	return kilobytesField("/proc/self/status", "VmHWM:")
}

// OfHost returns the memory that the host and this process's cgroup allow.
func OfHost() int64 {
	allowed := kilobytesField("/proc/meminfo", "MemTotal:")
	groups, _ := os.ReadFile("/proc/self/cgroup")
	return min(allowed, cgroupLimit("/sys/fs/cgroup", string(groups)))
}

func kilobytesField(file, name string) int64 {
	content, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(content), name)
	number, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return kilobytes << 10
}

// cgroupLimit returns the lowest limit on the process's groups and their
// ancestors, since Slurm sets it on the job and not on the task.
func cgroupLimit(root, groups string) int64 {
	limit := int64(math.MaxInt64)
	for line := range strings.Lines(groups) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			for _, name := range []string{"memory.max", "memory.high", "memory.limit_in_bytes"} {
				content, _ := os.ReadFile(path.Join(root, fields[1], group, name))
				if n, err := strconv.ParseInt(strings.TrimSpace(string(content)), 10, 64); err == nil {
					limit = min(limit, n)
				}
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}
