package memory

import "golang.org/x/sys/unix"

func adviseHugePages([]byte) {}

// PeakResident returns the most memory that this process has had resident.
func PeakResident() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return usage.Maxrss
}

// OfHost returns the memory that the host has.
func OfHost() int64 {
	size, _ := unix.SysctlUint64("hw.memsize")
	return int64(size)
}
