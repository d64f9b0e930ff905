package source

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/fault"
)

// spool copies a stream to a file that has no name, so that it vanishes however
// the process ends. The file stays open until then.
func (f *File) spool(folder string) error {
	pipe, closePipe, err := openPipe(f.Path)
	if err != nil {
		return err
	}
	defer closePipe()
	verb := "keep a copy of " + f.Name() + " in"
	saved, err := os.CreateTemp(folder, "rankfold-input-")
	if err != nil {
		return fault.File(verb, folder, err)
	}
	defer saved.Close() // the duplicate keeps it open
	if err := os.Remove(saved.Name()); err != nil {
		return fault.File(verb, folder, err)
	}
	if f.Size, err = io.Copy(saved, pipe); err != nil {
		if failure, ok := errors.AsType[storageError](err); ok {
			return failure
		}
		return fault.File(verb, folder, err)
	}
	descriptor, err := unix.FcntlInt(saved.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return fault.File(verb, folder, err)
	}
	f.Spool = fmt.Sprintf("/dev/fd/%d", descriptor)
	return nil
}

func (f *File) storedPath() string {
	if f.Spool != "" {
		return f.Spool
	}
	return f.Path
}
