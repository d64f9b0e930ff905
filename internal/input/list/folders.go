package list

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// Folders keeps a folder open while one file after another lies in it, which
// spares the system from walking the whole path for each. Its zero value is ready.
type Folders struct {
	path       string // of the last file's folder, with its slash
	descriptor int
	isOpen     bool
}

// At makes a system call of the *at family for a path.
func (f *Folders) At(path string, call func(folder int, name string) error) error {
	split := strings.LastIndexByte(path, '/') + 1
	if path[:split] != f.path {
		f.Close()
		f.path = path[:split]
	} else if !f.isOpen && split > 0 {
		descriptor, err := unix.Open(f.path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		f.descriptor, f.isOpen = descriptor, err == nil
	}
	if f.isOpen && call(f.descriptor, path[split:]) == nil {
		return nil
	}
	f.Close() // it may have taken the last descriptor
	for {
		if err := call(unix.AT_FDCWD, path); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Close closes the folder, if one is open.
func (f *Folders) Close() {
	if f.isOpen {
		_ = unix.Close(f.descriptor)
		f.isOpen = false
	}
}
