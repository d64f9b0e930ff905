package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

const (
	partPrefix  = "part-"
	successName = "_SUCCESS"

	overwriteAdvice = "name another, or add --overwrite to replace its parts"
)

type targetKind uint8

const (
	standardOutput targetKind = iota
	device                    // a named pipe, /dev/null, or an open descriptor
	oneFile
	folder
	namedFiles // a Tree
)

// target is what the user's path means on rank 0.
type target struct {
	Kind    targetKind
	Path    string // absolute, and past any symbolic link
	Shown   string // for messages
	Staging string // the path of the staging folder
}

func (t target) isStream() bool { return t.Kind == standardOutput || t.Kind == device }

func findTarget(path string) (target, error) {
	switch {
	case path == "" || path == "-" || path == "/dev/stdout":
		return target{Kind: standardOutput, Shown: "standard output"}, nil
	case path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/"):
		return target{Kind: device, Path: path, Shown: path}, nil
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
		return target{Kind: device, Path: path, Shown: path}, nil
	}
	resolved, err := disk.Resolve(path)
	if err != nil {
		return found, fault.File("write", path, err)
	}
	return newTarget(found.Kind, resolved, path), nil
}

func newTarget(kind targetKind, path, shown string) target {
	t := target{Kind: kind, Path: path, Shown: shown}
	t.Staging = t.stagingPath(rand.Text())
	return t
}

// probe tries what Commit will do first, and undoes it.
func (t target) probe(overwrite bool) error {
	if t.Kind == oneFile {
		if !disk.Exists(filepath.Dir(t.Path)) {
			return fmt.Errorf("cannot write %s: the folder %s does not exist", t.Shown, filepath.Dir(t.Shown))
		}
		// A rename would replace a file that its owner has protected.
		if err := unix.Access(t.Path, unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.File("write", t.Shown, err)
		}
	}
	trial := newStaging(t, overwrite)
	defer trial.remove()
	return trial.create()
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
		return fmt.Errorf("the output folder %s is not empty; %s", t.Shown, overwriteAdvice)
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
	path := t.Shown
	if t.Kind == namedFiles || t.Kind == folder && strings.HasPrefix(name, partPrefix) {
		path = filepath.Join(path, name)
	} else if suffix, found := strings.CutPrefix(name, filepath.Base(t.Path)); found {
		path += suffix
	}
	err = fault.File("write", path, err)
	switch {
	case fault.IsDiskFull(err):
		return fmt.Errorf("%w; free some space there, or write to another disk", err)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, unix.ESTALE):
		return fmt.Errorf("%w; is another job writing the same output?", err)
	}
	return err
}
