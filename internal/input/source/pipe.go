package source

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// pipe is standard input, a named pipe or a device.
type pipe struct {
	file *os.File
	name string
}

func openPipe(file *File) (pipe, error) {
	if file.Path == list.StandardInput {
		return pipe{os.Stdin, file.Name()}, nil
	}
	opened, err := os.Open(file.Path)
	if err != nil {
		return pipe{}, fault.File("read", file.Path, err)
	}
	return pipe{opened, file.Path}, nil
}

func (p pipe) Read(into []byte) (int, error) {
	n, err := p.file.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unpack.Explained{Err: fault.File("read", p.name, err)}
	}
	return n, err
}

func (p pipe) close() {
	if p.file != os.Stdin {
		_ = p.file.Close()
	}
}

// spool copies a stream to a file that has no name, so that it vanishes however
// the process ends. The file stays open until then.
func spool(f *File, folder string) error {
	stream, err := openPipe(f)
	if err != nil {
		return err
	}
	defer stream.close()
	verb := "keep a copy of " + f.Name() + " in"
	saved, err := disk.CreateUnnamed(folder)
	if err != nil {
		return fault.File(verb, folder, err)
	}
	defer saved.Close() // the duplicate keeps it open
	if f.Size, err = io.Copy(saved, stream); err != nil {
		if failure, ok := errors.AsType[unpack.Explained](err); ok {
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
