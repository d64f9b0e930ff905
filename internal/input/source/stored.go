package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// storedFile is an open regular file. It bypasses os.File, whose set-up costs
// as much as reading a small file.
type storedFile struct {
	path       string
	descriptor int
}

func openStored(file *File, folders *list.Folders) (stored storedFile, _ error) {
	stored.path = file.Name()
	err := folders.At(storedPath(file), func(folder int, name string) (err error) {
		stored.descriptor, err = unix.Openat(folder, name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return err
	})
	return stored, list.Explain(stored.path, err)
}

func storedPath(file *File) string { return cmp.Or(file.Spool, file.Path) }

func (f storedFile) close() { _ = unix.Close(f.descriptor) }

func whyUnopened(err error) string {
	if errors.Is(err, list.ErrVanished) {
		return "it was listed, but has vanished"
	}
	if cause, ok := errors.AsType[unix.Errno](err); ok {
		return "it cannot be opened: " + cause.Error()
	}
	return "it cannot be opened"
}

// isOwnFault reports whether a file could not be opened for want of something in this process.
func isOwnFault(err error) bool {
	return errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM)
}

func (f storedFile) status() (list.Status, error) {
	var status unix.Stat_t
	if err := unix.Fstat(f.descriptor, &status); err != nil {
		return list.Status{}, fault.File("read", f.path, err)
	}
	return list.StatusOf(&status), nil
}

// checkUnchanged fails unless an open file is the listed one, which may have grown.
func (p *Plan) checkUnchanged(listed *File, stored storedFile) (hasGrown bool, _ error) {
	now, err := stored.status()
	if err != nil {
		return false, err
	}
	hasGrown = now.Size > listed.Size
	// Some file systems number their inodes anew, which leaves the times alone.
	isAnother := now.Inode != listed.Inode && now.Changed != listed.Changed
	isRewritten := now.Modified != listed.Modified && now.Size == listed.Size
	if p.Copied != 0 {
		isAnother, isRewritten = false, isRewritten && now.Changed > p.Copied
	}
	switch {
	case listed.Spool == "" && (isAnother || isRewritten):
		return false, unpack.Explained{Err: fmt.Errorf("%s was replaced or changed after it was listed; "+
			"run the job again when nothing is changing it (for files on each host's own disk, use --local-inputs)",
			stored.path)}
	case now.Size < listed.Size:
		return false, stored.shrank()
	}
	return hasGrown, nil
}

// ReadAt fills p. Callers stay within the listed size, so an early end means
// that the file has shrunk.
func (f storedFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.readAtLeast(p, offset, len(p))
}

func (f storedFile) readAtLeast(p []byte, offset int64, least int) (filled int, _ error) {
	for {
		n, err := unix.Pread(f.descriptor, p[filled:], offset+int64(filled))
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return filled, unpack.Explained{Err: fault.File("read", f.path, err)}
		}
		filled += n
		if filled >= least {
			return filled, nil
		} else if n == 0 {
			return filled, f.shrank()
		}
	}
}

func (f storedFile) shrank() error {
	err := fmt.Errorf("%s shrank after it was listed; run the job again when nothing is changing it", f.path)
	return unpack.Explained{Err: err}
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
	r.head = r.head[n:]
	if len(r.head) == 0 && r.rest == nil {
		return n, io.EOF
	}
	return n, nil
}
