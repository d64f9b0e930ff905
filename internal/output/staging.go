package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/disk"
)

const stagingSuffix = ".rankfold-partial"

// staging is the hidden folder in which a result grows:
//
//	.NAME.rankfold-partial/TOKEN/   beside a file, or a folder that is new
//	NAME/.rankfold-partial/TOKEN/   in a folder that exists, and may be a mount point
//
// The fixed name lets a later run remove what a killed one left. The random token
// keeps two runs from ever writing to one file.
type staging struct {
	target  target
	folder  string
	keeper  bool     // this rank made the folder, and will publish it
	lock    *os.File // the keeper's
	parents []string // the folders made on the way to it, innermost first
	syncer  disk.Syncer
}

func (t target) staging(token string) *staging {
	if t.Kind == folder && disk.Exists(t.Path) {
		return t.stagingIn(filepath.Join(t.Path, stagingSuffix, token))
	}
	name := filepath.Base(t.Path)
	name = strings.ToValidUTF8(name[:min(len(name), 200)], "") // a name has at most 255 bytes
	return t.stagingIn(filepath.Join(filepath.Dir(t.Path), "."+name+stagingSuffix, token))
}

func (t target) stagingIn(folder string) *staging {
	const cached = 128 << 20 // so a job that reads a small result next finds it in memory
	return &staging{target: t, folder: folder, syncer: disk.Syncer{Cached: cached}}
}

// create makes the folder. Of several hosts that share it, one becomes its keeper.
func (s *staging) create(overwrite bool) error {
	if err := s.target.refuseOccupied(overwrite); err != nil {
		return err
	}
	outer := filepath.Dir(s.folder)
	for parent := filepath.Dir(outer); !disk.Exists(parent) && parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		s.parents = append(s.parents, parent)
	}
	leftovers, _ := os.ReadDir(outer) // usually there is no such folder
	for _, leftover := range leftovers {
		if leftover.Name() != filepath.Base(s.folder) {
			removeUnlessLocked(filepath.Join(outer, leftover.Name()))
		}
	}
	err := os.MkdirAll(outer, 0o777)
	if err == nil {
		err = os.Mkdir(s.folder, 0o777)
	}
	if s.keeper = err == nil; s.keeper {
		s.lock, _ = lock(s.folder)
	} else if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return s.target.writeError("", err)
}

// lock marks a folder as that of a running job, where the file system has locks.
func lock(folder string) (held *os.File, busy bool) {
	held, err := os.Open(folder)
	return held, err == nil && errors.Is(unix.Flock(int(held.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func removeUnlessLocked(folder string) {
	held, busy := lock(folder)
	if !busy {
		_ = os.RemoveAll(folder) // it only takes up space
	}
	_ = held.Close()
}

// remove does its best: it runs when the job has ended, one way or the other.
func (s *staging) remove() {
	_ = os.RemoveAll(s.folder)
	_ = s.lock.Close()
	for _, emptied := range append([]string{filepath.Dir(s.folder)}, s.parents...) {
		_ = os.Remove(emptied)
	}
}

// publish gives the finished files their real names.
func (s *staging) publish(overwrite bool) error {
	if err := s.target.refuseOccupied(overwrite); err != nil { // another job may have come first
		return err
	}
	if parent, name := filepath.Split(s.target.Path); s.target.Kind == oneFile {
		defer disk.SyncNames(parent)
		return s.target.writeError("", s.moveFiles(parent, name))
	}
	defer disk.SyncNames(s.target.Path)
	return s.target.writeError("", s.publishFolder())
}

func (s *staging) publishFolder() error {
	if err := os.WriteFile(filepath.Join(s.folder, successName), nil, 0o666); err != nil {
		return err
	}
	if !disk.Exists(s.target.Path) {
		defer disk.SyncNames(filepath.Dir(s.target.Path))
		return os.Rename(s.folder, s.target.Path)
	}
	earlier, err := s.target.replacedFiles()
	if err != nil {
		return err
	}
	// The marker goes first and comes last, so it never stands beside a mixture.
	for _, path := range slices.Insert(earlier, 0, filepath.Join(s.target.Path, successName)) {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return s.moveFiles(s.target.Path, successName)
}

// moveFiles moves every staged file to a folder, the one named last after the
// others.
func (s *staging) moveFiles(to, last string) error {
	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		if entry.Name() != last {
			names = append(names, entry.Name())
		}
	}
	for _, name := range append(names, last) {
		if err := disk.Replace(filepath.Join(s.folder, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}
