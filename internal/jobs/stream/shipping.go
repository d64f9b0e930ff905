package stream

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
)

// mostShipped bounds the bytes that are sent to every rank. Beyond it, files are
// linked like folders, so that a large model is not copied once for each rank.
const mostShipped = 16 << 20

// shippedFile is one file or folder of -file and -files.
type shippedFile struct {
	Path string
	Name string // in the commands' working folder

	Linked   bool
	Content  []byte
	Modified int64 // of a linked file, to tell a checkpoint that it has changed
}

func parseShippedFiles(a *Arguments) (files []shippedFile, _ error) {
	for _, flag := range []string{"-files", "-file", "-cacheFile"} {
		for _, value := range a.values[flag] {
			items := []string{value}
			if !disk.Exists(value) {
				items = strings.Split(value, ",")
			}
			for _, item := range items {
				file, err := parseShippedItem(flag, item)
				if err != nil {
					return nil, err
				}
				files = append(files, file)
			}
		}
	}
	slices.SortStableFunc(files, func(a, b shippedFile) int { return strings.Compare(a.Name, b.Name) })
	files = slices.CompactFunc(files, func(a, b shippedFile) bool { return a.Name == b.Name && a.Path == b.Path })
	for i := 1; i < len(files); i++ {
		if a, b := files[i-1], files[i]; a.Name == b.Name {
			return nil, fault.Usagef("%s and %s would both be shipped as %s; rename one with -files PATH#NAME",
				a.Path, b.Path, a.Name)
		}
	}
	return files, nil
}

func parseShippedItem(flag, item string) (shippedFile, error) {
	path, name := item, ""
	if !disk.Exists(item) {
		path, name, _ = strings.Cut(item, "#")
	}
	path, err := localPath(flag, path)
	if err != nil {
		return shippedFile{}, err
	}
	path = absolute(path)
	if name == "" {
		name = filepath.Base(path)
	}
	if strings.Contains(name, "/") || name == "." || name == ".." {
		return shippedFile{}, fault.Usagef("%s %s: %q is not a plain file name", flag, item, name)
	}
	return shippedFile{Path: path, Name: name}, nil
}

// loadShippedFiles reads the files on rank 0, and returns them on every rank.
func loadShippedFiles(ctx context.Context, comm *cluster.Comm, files []shippedFile) ([]shippedFile, error) {
	if len(files) == 0 {
		return nil, nil
	}
	files = slices.Clone(files)
	room := int64(mostShipped)
	for i := 0; i < len(files) && comm.Rank() == 0; i++ {
		file := &files[i]
		info, err := os.Stat(file.Path)
		if err == nil && (info.IsDir() || info.Size() > room) {
			file.Linked, file.Modified = true, info.ModTime().UnixNano()
		} else if err == nil {
			file.Content, err = os.ReadFile(file.Path)
			room -= int64(len(file.Content))
		}
		if err != nil {
			return nil, fault.File("ship", file.Path, err)
		}
	}
	return cluster.BroadcastValue(ctx, comm, files)
}

// place puts the file in a folder. A copy may be run, whatever the original's mode.
func (f shippedFile) place(folder string) error {
	path := filepath.Join(folder, f.Name)
	var err error
	switch {
	case !f.Linked:
		err = os.WriteFile(path, f.Content, 0o700)
	case disk.Exists(f.Path):
		err = os.Symlink(f.Path, path)
	default:
		return fmt.Errorf("%s is not on this host; folders, and files beyond the first %d MiB, are not copied, "+
			"so put it on a shared file system", f.Path, mostShipped>>20)
	}
	if err != nil {
		return fault.File("write", path, err)
	}
	return nil
}
