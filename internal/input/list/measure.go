package list

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// unmeasured is the Size of a file that has only been seen in a folder.
const unmeasured = -1

// blocksInTask is how much of a list one goroutine measures at a time.
const blocksInTask = 4

// Measurer is Measure, or a way to share its work out.
type Measurer func(context.Context, Files) (Files, error)

// Measure completes the files that were only seen in folders, asking for several
// at a time. It changes the list that it is given.
func Measure(ctx context.Context, files Files) (Files, error) {
	tasks := (len(files.blocks) + blocksInTask - 1) / blocksInTask
	return files, InParallel(ctx, tasks, func(task int) error {
		var folders Folders
		defer folders.Close()
		share := files.Share(task, tasks)
		return share.Update(func(file *File) error {
			if file.Size != unmeasured {
				return nil
			}
			var status unix.Stat_t
			err := folders.At(file.Path, func(folder int, name string) error {
				return unix.Fstatat(folder, name, &status, 0)
			})
			file.Status = StatusOf(&status)
			return Explain(file.Path, err)
		})
	})
}

// StatusOf returns what a listing keeps of the system's answer.
func StatusOf(status *unix.Stat_t) Status {
	return Status{status.Size, status.Mtim.Nano(), status.Ino, status.Ctim.Nano()}
}

func statusOf(info fs.FileInfo) Status {
	status := info.Sys().(*syscall.Stat_t)
	return Status{info.Size(), info.ModTime().UnixNano(), status.Ino, changeTime(status)}
}

// ErrVanished is wrapped by the error for a listed file that is not there.
var ErrVanished = errors.New("it was listed, but has vanished or is not on this host " +
	"(for files on each host's own disk, use --local-inputs)")

// Explain puts in words why a listed file cannot be reached. It returns nil for nil.
func Explain(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot read %s: %w", path, ErrVanished)
	}
	return fault.File("read", path, err)
}

// IsAsListed reports whether this host has the very file that was listed, unchanged.
func IsAsListed(file File) bool {
	var status unix.Stat_t
	return unix.Stat(file.Path, &status) == nil && StatusOf(&status) == file.Status
}
