package source

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/fault"
)

// storageError is a failure of the file system, which already names its file,
// as opposed to a fault in the file's content.
type storageError struct{ error }

func (e storageError) Unwrap() error { return e.error }

// storedFile is an open regular file. It bypasses os.File, whose set-up costs
// as much as reading a small file.
type storedFile struct {
	path       string
	descriptor int
}

func (f *File) open() (storedFile, error) {
	path := f.Name()
	for {
		descriptor, err := unix.Open(f.storedPath(), unix.O_RDONLY|unix.O_CLOEXEC, 0)
		switch {
		case err == nil:
			return storedFile{path, descriptor}, nil
		case errors.Is(err, unix.ENOENT):
			return storedFile{}, vanished(path)
		case !errors.Is(err, unix.EINTR):
			return storedFile{}, fault.File("read", path, err)
		}
	}
}

func vanished(path string) error {
	return fmt.Errorf("cannot read %s: it was listed, but has vanished or is not on this host (for files on each host's own disk, use --local-inputs)", path)
}

func (f storedFile) close() { _ = unix.Close(f.descriptor) }

func (f storedFile) size() (int64, error) {
	var status unix.Stat_t
	if err := unix.Fstat(f.descriptor, &status); err != nil {
		return 0, fault.File("read", f.path, err)
	}
	return status.Size, nil
}

// ReadAt fills p. Callers stay within the listed size, so an early end means
// that the file has shrunk.
func (f storedFile) ReadAt(p []byte, offset int64) (filled int, err error) {
	for filled < len(p) {
		n, err := unix.Pread(f.descriptor, p[filled:], offset+int64(filled))
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return filled, storageError{fault.File("read", f.path, err)}
		case n == 0:
			return filled, f.shrank()
		default:
			filled += n
		}
	}
	return filled, nil
}

func (f storedFile) shrank() error {
	return storageError{fmt.Errorf("%s shrank after it was listed; run the job again when nothing is changing it", f.path)}
}

// window reads the stored bytes from one offset to another, and reports the end
// together with the last of them.
type window struct {
	file     io.ReaderAt
	at, stop int64
}

func (w *window) Read(p []byte) (int, error) {
	n, err := w.file.ReadAt(p[:min(int64(len(p)), max(w.stop-w.at, 0))], w.at)
	w.at += int64(n)
	if err == nil && w.at >= w.stop {
		err = io.EOF
	}
	return n, err
}

// fill reads until p is full. Unlike io.ReadFull it returns io.EOF for a clean
// end only, so that a decompressor's io.ErrUnexpectedEOF stays an error.
func fill(from io.Reader, p []byte) (filled int, err error) {
	for filled < len(p) && err == nil {
		var n int
		n, err = from.Read(p[filled:])
		filled += n
	}
	return filled, err
}

// replay gives the bytes that were read to recognise a stream, then the rest.
type replay struct {
	head []byte
	rest io.Reader // nil if the head is all there is
}

func (r *replay) Read(p []byte) (int, error) {
	if len(r.head) == 0 && r.rest != nil {
		return r.rest.Read(p)
	}
	n := copy(p, r.head)
	if r.head = r.head[n:]; len(r.head) == 0 && r.rest == nil {
		return n, io.EOF
	}
	return n, nil
}
