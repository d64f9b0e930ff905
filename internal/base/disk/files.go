package disk

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// WriteFile is os.WriteFile for a file that must never be seen in part. It writes
// through a symbolic link, not in its place.
func WriteFile(path string, content []byte) error {
	path, err := Resolve(path)
	if err != nil {
		return err
	}
	unfinished := filepath.Join(filepath.Dir(path), ".rankfold-"+rand.Text())
	return WriteThenRename(unfinished, path, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// CheckFile returns what would keep WriteFile from writing path, or should: a
// rename would replace even a file that its owner has protected.
func CheckFile(path string) error {
	path, err := Resolve(path)
	if err != nil {
		return err
	}
	if err := unix.Access(path, unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return CheckFolder(filepath.Dir(path))
}

// CheckFolder returns what would keep a file from being made in a folder.
func CheckFolder(path string) error {
	file, err := CreateUnnamed(path)
	if err != nil {
		return err
	}
	return file.Close()
}

// WriteThenRename fills a file under the name unfinished, and calls it path once
// it is whole and on disk. After a failure, path is as it was.
func WriteThenRename(unfinished, path string, fill func(io.Writer) error) error {
	err := writeAndSync(unfinished, fill)
	if err == nil {
		err = Replace(unfinished, path)
	}
	if err != nil {
		_ = os.Remove(unfinished) // it may not exist
		return err
	}
	SyncNames(filepath.Dir(path))
	return nil
}

func writeAndSync(path string, fill func(io.Writer) error) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	writer := Writer{File: file, Syncer: new(Syncer)}
	if err := fill(&writer); err != nil {
		return err
	}
	if err := writer.Flush(); err != nil {
		return err
	}
	if err := writer.Syncer.Wait(); err != nil {
		return err
	}
	return Sync(file)
}

// Replace renames a finished file to path. It takes over the permissions of the
// file that was there.
func Replace(finished, path string) error {
	if earlier, err := os.Stat(path); err == nil {
		_ = os.Chmod(finished, earlier.Mode().Perm()) // not every file system has them
	}
	return os.Rename(finished, path)
}

// CreateUnnamed returns a file in folder that has no name there, so that it
// vanishes however the process ends.
func CreateUnnamed(folder string) (*os.File, error) {
	if file, err := openUnnamed(folder); err == nil {
		return file, nil
	}
	file, err := os.CreateTemp(folder, ".rankfold-") // NFS and macOS need a name for a moment
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// Resolve returns the absolute path, past any symbolic link, of a file that need
// not exist.
func Resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return resolveMissing(path)
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	here, err := unix.Getwd() // os.Getwd may give a path through a link
	return filepath.Join(here, resolved), err
}

func resolveMissing(path string) (string, error) {
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	parent, err := Resolve(cmp.Or(parent, "."))
	if err != nil {
		return "", err
	}
	link, notLink := os.Readlink(filepath.Join(parent, name))
	switch {
	case notLink != nil:
		return filepath.Join(parent, name), nil
	case filepath.IsAbs(link):
		return Resolve(link)
	}
	return Resolve(parent + "/" + link)
}

// Exists reports whether path leads to a file or folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
