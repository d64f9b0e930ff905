package output

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
)

const (
	partPrefix  = "part-"
	successName = "_SUCCESS"
)

type targetKind uint8

const (
	standardOutput targetKind = iota
	device                    // a named pipe, /dev/null, or an open descriptor
	oneFile
	folder
)

// target is what the user's path means on rank 0.
type target struct {
	Kind  targetKind
	Path  string // absolute, and past any symbolic link
	Shown string // for messages
}

func (t target) isStream() bool { return t.Kind == standardOutput || t.Kind == device }

func findTarget(path string) (target, error) {
	switch {
	case path == "" || path == "-" || path == "/dev/stdout":
		return target{standardOutput, "", "standard output"}, nil
	case path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/"):
		return target{device, path, path}, nil
	case strings.Contains(path, "://"):
		return target{}, fault.Usagef("cannot write %s: the output must be a path, not a URL", path)
	}
	found := target{Kind: oneFile, Shown: path}
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return found, fault.File("write", path, err)
	case strings.HasSuffix(path, "/") || err == nil && info.IsDir():
		found.Kind = folder
	case err == nil && !info.Mode().IsRegular():
		return target{device, path, path}, nil
	}
	if found.Path, err = resolve(path); err != nil {
		return found, fault.File("write", path, err)
	}
	return found, nil
}

// resolve returns the real place of a path whose end need not exist. A result is
// written through a symbolic link, not in its place.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		parent, name := filepath.Split(strings.TrimRight(path, "/"))
		if resolved, err = resolve(cmp.Or(parent, ".")); err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(resolved, name))
		switch {
		case err != nil:
			return filepath.Join(resolved, name), nil
		case filepath.IsAbs(link):
			return resolve(link)
		}
		return resolve(resolved + "/" + link)
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	here, err := unix.Getwd() // os.Getwd may give a path through a link
	return filepath.Join(here, resolved), err
}

// probe tries what Commit will do first, and undoes it.
func (t target) probe(overwrite bool) error {
	if t.Kind == oneFile {
		if !exists(filepath.Dir(t.Path)) {
			return fmt.Errorf("cannot write %s: the folder %s does not exist", t.Shown, filepath.Dir(t.Shown))
		}
		// A rename would replace a file that its owner has protected.
		if err := unix.Access(t.Path, unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.File("write", t.Shown, err)
		}
	}
	trial := t.staging(rand.Text())
	defer trial.remove()
	return trial.create(overwrite)
}

func (t target) refuseOccupied(overwrite bool) error {
	if t.Kind != folder || overwrite {
		return nil
	}
	entries, err := os.ReadDir(t.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.File("write", t.Shown, err)
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != stagingSuffix }) {
		return fmt.Errorf("the output folder %s is not empty; name another, or add --overwrite to replace its parts", t.Shown)
	}
	return nil
}

// replacedFiles lists what the result will take the place of.
func (t target) replacedFiles() ([]string, error) {
	if t.Kind != folder {
		return []string{t.Path}, nil
	}
	entries, err := os.ReadDir(t.Path)
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partPrefix) && !entry.IsDir() {
			paths = append(paths, filepath.Join(t.Path, entry.Name()))
		}
	}
	return paths, err
}

// writeError names a file of the result as the user knows it; nil stays nil.
func (t target) writeError(name string, err error) error {
	if err == nil {
		return nil
	}
	path := t.Shown + strings.TrimPrefix(name, filepath.Base(t.Path))
	if t.Kind == folder {
		path = filepath.Join(t.Shown, name)
	}
	if err = fault.File("write", path, err); fault.IsDiskFull(err) {
		return fmt.Errorf("%w; free some space there, or write to another disk", err)
	}
	return err
}

// RefuseInputs returns an error if the result would replace one of the inputs,
// under whatever name. Each comes as its path and its inode number, or 0; the
// number spares a look at nearly all. Call it on each rank that listed inputs.
func (d *Destination) RefuseInputs(inputs iter.Seq2[string, uint64]) error {
	if d.target.isStream() {
		return nil
	}
	replaced, inodes := map[[2]uint64]bool{}, map[uint64]bool{0: true}
	files, _ := d.target.replacedFiles() // a folder that is not there holds no input
	for _, path := range files {
		if identity, ok := identify(path); ok {
			replaced[identity], inodes[identity[1]] = true, true
		}
	}
	if len(replaced) == 0 {
		return nil
	}
	for path, inode := range inputs {
		if !inodes[inode] {
			continue
		}
		if identity, ok := identify(path); ok && replaced[identity] {
			return fault.Usagef("the output %s would replace the input %s; write somewhere else", d.target.Shown, path)
		}
	}
	return nil
}

func identify(path string) (deviceAndInode [2]uint64, ok bool) {
	var status unix.Stat_t
	err := unix.Stat(path, &status)
	return [2]uint64{uint64(status.Dev), status.Ino}, err == nil //nolint:unconvert // Dev is 32 bits on macOS
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
