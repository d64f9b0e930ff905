package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"unsafe"

	"github.com/rankfold/rankfold/internal/fault"
)

// unmeasured is the Size of a file that has only been seen in a folder.
const unmeasured = -1

// Status is what a listing needs to know of a file besides its name. It is the
// same on every host that mounts the file, and tells the file from others.
type Status struct {
	Size, Modified int64
	Inode          uint64
}

func statusOf(info fs.FileInfo) Status {
	return Status{info.Size(), info.ModTime().UnixNano(), identityOf(info).inode}
}

// identity tells one folder from another on this host, whatever paths lead to them.
type identity struct{ device, inode uint64 }

func identityOf(info fs.FileInfo) identity {
	status := info.Sys().(*syscall.Stat_t)
	return identity{uint64(status.Dev), status.Ino} //nolint:unconvert // Dev is narrower on macOS
}

// Measure returns the status of each path, asking for several at a time.
func Measure(ctx context.Context, paths []string) ([]Status, error) {
	statuses := make([]Status, len(paths))
	return statuses, inParallel(ctx, len(paths), func(i int) error {
		info, err := os.Stat(paths[i])
		if errors.Is(err, fs.ErrNotExist) {
			return vanished(paths[i])
		} else if err != nil {
			return fault.File("read", paths[i], err)
		}
		statuses[i] = statusOf(info)
		return nil
	})
}

// measureFound completes the files that were only seen in folders.
func measureFound(ctx context.Context, files []File, measure func(context.Context, []string) ([]Status, error)) error {
	var paths []string
	for i := range files {
		if files[i].Size == unmeasured {
			paths = append(paths, files[i].Path)
		}
	}
	statuses, err := measure(ctx, paths)
	if err != nil {
		return err
	}
	for i := range files {
		if file := &files[i]; file.Size == unmeasured {
			file.Size, file.Modified, file.Inode = statuses[0].Size, statuses[0].Modified, statuses[0].Inode
			statuses = statuses[1:]
		}
	}
	return nil
}

// Memory returns about how many bytes the plan takes.
func (p *Plan) Memory() int64 {
	size := len(p.Batches)*int(unsafe.Sizeof(Batch{})) + len(p.Listed)*int(unsafe.Sizeof(File{}))
	for i := range p.Listed {
		size += len(p.Listed[i].Path)
	}
	return int64(size)
}
