package scale

import (
	"os"

	"golang.org/x/sys/unix"
)

// evict drops a file from the page cache, which any reader of it may do, and
// reports whether that works on its file system.
func evict(file *os.File) bool {
	descriptor := int(file.Fd())
	var system unix.Statfs_t
	if unix.Fstatfs(descriptor, &system) == nil && (system.Type == unix.TMPFS_MAGIC || system.Type == unix.RAMFS_MAGIC) {
		return false
	}
	// Pages that are not yet written back would stay.
	_ = unix.Fdatasync(descriptor)
	return unix.Fadvise(descriptor, 0, 0, unix.FADV_DONTNEED) == nil
}
