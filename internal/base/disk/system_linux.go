package disk

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// Reserve gives file its size, and where the file system can, its blocks: then a
// full disk shows at once, and threads need not take turns to allocate.
func Reserve(file *os.File, size int64) error {
	if err := unix.Fallocate(int(file.Fd()), 0, 0, size); err == nil || fault.IsDiskFull(err) {
		return err
	}
	return file.Truncate(size)
}

// uncache drops the pages that are on disk, from an offset on. It is only a hint,
// and the file may have been closed.
func uncache(file *os.File, from int64) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) { _ = unix.Fadvise(int(descriptor), from, 0, unix.FADV_DONTNEED) })
	}
}

// InMemory reports whether a file, or the files of a folder, take up memory and not disk.
func InMemory(path string) bool {
	var system unix.Statfs_t
	return unix.Statfs(path, &system) == nil && (system.Type == unix.TMPFS_MAGIC || system.Type == unix.RAMFS_MAGIC)
}

func openUnnamed(folder string) (*os.File, error) {
	descriptor, err := unix.Open(folder, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), filepath.Join(folder, ".rankfold")), nil // messages name its folder
}

// Evict drops a file from the page cache, which any reader of it may do, and
// reports whether that works on its file system.
func Evict(file *os.File) bool {
	_ = Sync(file) // pages that are not yet written back would stay
	return !InMemory(file.Name()) && unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) == nil
}

// tryLock takes a record lock, since flock holds only on one node of GPFS. It is
// the open file's, not the process's, so it also keeps out jobs of this process.
func tryLock(file *os.File) error {
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
}
