package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
)

// Tree is a folder of files that the job names itself. It grows in a staging folder
// beside its place, and one rename puts it there when the result is committed.
type Tree struct {
	// FolderOf says, for each rank, which rank's folder it writes to, or -1 if it sees
	// none. Only with Options.Local is there any but rank 0's.
	FolderOf []int

	flag      string
	names     iter.Seq[string]
	overwrite bool
	stage     *staging
}

// OpenTree starts the one tree of a job, at the path that a flag gives. Under
// Options.Overwrite it may replace a folder that holds no files but those of the
// names, which RefuseInputs then covers. Every rank must call it.
func (d *Destination) OpenTree(ctx context.Context, flag, path string, names iter.Seq[string]) (_ *Tree, err error) {
	var place target
	if d.comm.Rank() == 0 {
		if place, err = findTree(flag, path); err != nil {
			return nil, err
		}
	}
	if place, err = cluster.BroadcastValue(ctx, d.comm, place); err != nil {
		return nil, err
	}
	t := &Tree{flag: flag, names: names, overwrite: d.options.Overwrite, stage: newStaging(place, false)}
	d.tree.Store(t)
	if err := t.stage.agree(ctx, d.comm, d.options.Local); err != nil {
		return nil, err
	}
	if t.stage.publisher {
		earlier, err := t.replacedFiles()
		if err != nil {
			return nil, err
		}
		for _, name := range earlier {
			d.sideFiles = append(d.sideFiles, claimedFile{flag, path, filepath.Join(place.Path, name)})
		}
	}
	own := -1
	if t.stage.shared {
		own = 0
	} else if d.options.Local {
		own = d.comm.Leaders()[d.comm.Rank()]
	}
	t.FolderOf, err = cluster.AllGatherValues(ctx, d.comm, own)
	return t, err
}

func findTree(flag, path string) (target, error) {
	if strings.Contains(path, "://") || path == "-" {
		return target{}, fault.Usagef("%s takes the path of a folder, which %s is not", flag, path)
	}
	resolved, err := disk.Resolve(path)
	if err != nil {
		return target{}, fault.File("write", path, err)
	}
	if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
		return target{}, fault.Usagef("%s %s is a file; name a new folder", flag, path)
	} else if err == nil && identify(resolved).device != identify(filepath.Dir(resolved)).device {
		return target{}, fault.Usagef("%s %s is a mount point, which cannot appear at once; name a new folder inside it",
			flag, path)
	}
	return newTarget(namedFiles, resolved, path), nil
}

// replacedFiles returns the names of what the tree will take the place of, if it may.
func (t *Tree) replacedFiles() ([]string, error) {
	place, foreign := t.stage.target, map[string]bool{}
	if !disk.Exists(place.Path) {
		return nil, nil
	}
	errOccupied := errors.New("occupied")
	err := filepath.WalkDir(place.Path, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == place.Path:
			return err
		case !t.overwrite:
			return errOccupied
		case !entry.IsDir():
			foreign[path[len(place.Path)+1:]] = true
		}
		return nil
	})
	if errors.Is(err, errOccupied) {
		return nil, fmt.Errorf("the folder %s of %s is not empty; name another, or add --overwrite to replace "+
			"an earlier copy", place.Shown, t.flag)
	} else if err != nil {
		return nil, fault.File("write", place.Shown, err)
	}
	earlier := slices.Collect(maps.Keys(foreign))
	for name := range t.names {
		delete(foreign, name)
	}
	if len(foreign) > 0 {
		return nil, fmt.Errorf("the folder %s of %s holds %s, which this job would not write, so --overwrite leaves "+
			"it alone; name another folder", place.Shown, t.flag, slices.Min(slices.Collect(maps.Keys(foreign))))
	}
	return earlier, nil
}

// Write makes a file of what fill writes, under a relative name that is new. Any
// thread of a rank that sees a folder may call it.
func (t *Tree) Write(name string, fill func(io.Writer) error) error {
	file := t.stage.file(name, 0)
	if err := t.stage.makeParents(&file); err != nil {
		return err
	}
	if err := file.open(os.O_CREATE | os.O_EXCL); err != nil {
		return err
	}
	defer file.Close()
	if err := fill(&file); err != nil {
		return err
	}
	return file.Close()
}

// makeParents never brings back a staging folder that was removed.
func (s *staging) makeParents(file *stagedFile) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return errAborted
	}
	return file.explain(os.MkdirAll(filepath.Dir(file.path()), 0o777))
}

// Sync must follow the writing of each file. It is quicker on many at once.
func (t *Tree) Sync(ctx context.Context, names []string) error { return t.stage.sync(ctx, 1, names) }

// publish, on the publisher, gives the folder its real name.
func (t *Tree) publish() error {
	s := t.stage
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.publisher {
		return nil
	}
	if s.closed {
		return errAborted
	}
	if _, err := t.replacedFiles(); err != nil { // another job may have come first
		return err
	}
	if info, err := os.Stat(s.target.Path); err == nil {
		_ = os.Chmod(s.folder, info.Mode()) // not every file system has permissions
		aside := s.folder + "-replaced"
		if err := os.Rename(s.target.Path, aside); err != nil {
			return s.target.writeError("", err)
		}
		defer removeWithLock(aside)
	}
	disk.SyncNames(s.folder)
	defer disk.SyncNames(filepath.Dir(s.target.Path))
	return s.target.writeError("", unix.Rename(s.folder, s.target.Path))
}
