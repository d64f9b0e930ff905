//go:build !linux

package disk

import (
	"errors"
	"os"
	"syscall"
)

// Reserve gives file its size.
func Reserve(file *os.File, size int64) error { return file.Truncate(size) }

func uncache(*os.File, int64) {}

// InMemory reports whether a file, or the files of a folder, take up memory and not disk.
func InMemory(string) bool { return false }

func openUnnamed(string) (*os.File, error) { return nil, errors.ErrUnsupported }

// Evict reports that it cannot drop a file from the page cache: macOS lets only root do so.
func Evict(*os.File) bool { return false }

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}
