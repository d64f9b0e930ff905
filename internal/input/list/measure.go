package list

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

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
			file.Status = Status{status.Size, status.Mtim.Nano(), status.Ino}
			return Explain(file.Path, err)
		})
	})
}

func statusOf(info fs.FileInfo) Status {
	return Status{info.Size(), info.ModTime().UnixNano(), identityOf(info).inode}
}

// Explain puts in words why a listed file cannot be reached. It returns nil for nil.
func Explain(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot read %s: it was listed, but has vanished or is not on this host "+
			"(for files on each host's own disk, use --local-inputs)", path)
	}
	return fault.File("read", path, err)
}
