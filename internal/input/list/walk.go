package list

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// SuccessMark is the file that shows a folder to be a job's output.
const SuccessMark = "_SUCCESS"

// folder lists a folder and those below it in name order. The ancestors are the
// folders on the way to it, itself included.
func (l *lister) folder(path string, ancestors []identity) (listing, error) {
	entries, err := readEntries(path)
	if err != nil {
		return listing{}, err
	}
	all := gatherer{pool: l.pool}
	for name, kind := range entries.all() {
		switch {
		case IsHidden(name, l.HidesUnderscores || entries.isOutput && !isPart(name, kind)):
		case !entries.isOutput || isPart(name, kind):
			l.gather(&all, within(path, name), kind, ancestors)
		case entries.hasParts:
			all.all.warn(skipping(within(path, name), "in a folder with "+SuccessMark+
				" only the part-* files are read; name it to read it"))
		default: // such as Hive's 000000_0
			all.all.revised = within(path, name)
			l.gather(&all, within(path, name), kind, ancestors)
		}
	}
	found, err := all.finish()
	if err == nil && found.files.Count == 0 && entries.isOutput && len(ancestors) == 1 {
		return l.emptyOutput(path), nil
	}
	return found, err
}

// emptyOutput has the empty mark stand for a finished job's output that has no parts.
func (l *lister) emptyOutput(path string) listing {
	path = within(path, SuccessMark)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return l.single(File{Path: path, Status: statusOf(info)})
	}
	return listing{}
}

// isPart allows for Spark and Hive, which put parts in folders such as year=2024.
func isPart(name string, kind entryKind) bool {
	return strings.HasPrefix(name, "part-") || kind == folderEntry && strings.Contains(name, "=")
}

// gather adds a path that was found rather than named.
func (l *lister) gather(all *gatherer, path string, kind entryKind, ancestors []identity) {
	path = unlikeStandardInput(path)
	if kind == regularEntry {
		all.add(File{Path: path, Status: Status{Size: unmeasured}, Argument: l.argument, Root: l.root})
	} else {
		all.later(func() (listing, error) { return l.entry(path, ancestors) })
	}
}

func (l *lister) entry(path string, ancestors []identity) (listing, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, syscall.ELOOP), err == nil && info.IsDir() && slices.Contains(ancestors, identityOf(info)):
		return skipped(path, "the symbolic link leads round in a loop"), nil
	case errors.Is(err, fs.ErrNotExist) && isEntry(path):
		return skipped(path, "the symbolic link leads nowhere"), nil
	case err != nil:
		return listing{}, fault.File("read", path, err)
	case os.SameFile(info, l.leftOut):
		return listing{}, nil
	case info.IsDir():
		return l.folder(path, append(slices.Clip(ancestors), identityOf(info)))
	case !info.Mode().IsRegular():
		return skipped(path, "a pipe, socket or device is read only when it is named"), nil
	}
	return l.single(File{Path: path, Status: statusOf(info)}), nil
}

// identity tells one folder from another on this host, whatever paths lead to them.
type identity struct{ device, inode uint64 }

func identityOf(info fs.FileInfo) identity {
	status := info.Sys().(*syscall.Stat_t)
	return identity{uint64(status.Dev), status.Ino} //nolint:unconvert // Dev is narrower on macOS
}

// within joins paths without cleaning them: link/.. is not the link's folder.
func within(folder, name string) string {
	if folder == "" || strings.HasSuffix(folder, "/") {
		return folder + name
	}
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

// entryKind is what a folder says of one of its entries.
type entryKind byte

const (
	otherEntry entryKind = iota // such as a symbolic link
	regularEntry
	folderEntry
)

// entries are those of one folder, in a third of the memory that os.ReadDir takes.
type entries struct {
	stored   []byte // for each its kind, its name and a zero
	starts   []int  // in name order
	isOutput bool
	hasParts bool
}

func readEntries(path string) (*entries, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, fault.File("list", path, err)
	}
	defer folder.Close()
	found := new(entries)
	for {
		batch, err := folder.ReadDir(1024)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fault.File("list", path, err)
		}
		for _, entry := range batch {
			found.add(entry)
		}
	}
	// Names differ, so a comparison ends at the shorter one's zero at the latest.
	slices.SortFunc(found.starts, func(a, b int) int { return bytes.Compare(found.stored[a+1:], found.stored[b+1:]) })
	return found, nil
}

func (e *entries) add(entry fs.DirEntry) {
	kind := otherEntry
	if entry.IsDir() {
		kind = folderEntry
	} else if entry.Type().IsRegular() {
		kind = regularEntry
	}
	e.isOutput = e.isOutput || entry.Name() == SuccessMark
	e.hasParts = e.hasParts || isPart(entry.Name(), kind)
	e.starts = append(e.starts, len(e.stored))
	e.stored = append(append(append(e.stored, byte(kind)), entry.Name()...), 0)
}

func (e *entries) all() iter.Seq2[string, entryKind] {
	return func(yield func(string, entryKind) bool) {
		for _, start := range e.starts {
			name, _, _ := bytes.Cut(e.stored[start+1:], []byte{0})
			if !yield(string(name), entryKind(e.stored[start])) {
				return
			}
		}
	}
}
