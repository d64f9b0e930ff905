// Package checkpoint keeps a job's finished work in a folder: a manifest that
// says which job it is, and checkpoint files of sorted runs, each synced before
// it gets its name. docs/reliability.md gives the format.
package checkpoint

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

// FormatVersion is the version of the manifest, of the files, and of the records
// that the built-in jobs keep in them.
const FormatVersion = 2

const (
	prefix       = "rankfold-"
	manifestName = prefix + "checkpoint.json"
	lockName     = prefix + "lock"
	unfinished   = ".tmp"
)

type manifest struct {
	FormatVersion int `json:"format_version"`
	// ID is in each file's name, so that no other job's file is ever read.
	ID string `json:"id"`
	// Facts are what the saved work depends on, by name.
	Facts map[string]string `json:"facts"`
	// Lists hold a note on each list of inputs.
	Lists map[int]json.RawMessage `json:"lists,omitempty"`
}

// folder is a checkpoint as one rank sees it.
type folder struct {
	path     string
	manifest manifest
	lock     *os.File // held by the owner, rank 0
}

// own locks the checkpoint at path, or starts one there, and confirms the facts
// that identity gives unless it is nil. The caller closes it, also after an error.
func own(path string, identity Identity) (f *folder, err error) {
	f = &folder{path: path}
	if err := f.prepare(); err != nil {
		return f, err
	}
	if err := f.takeLock(); err != nil {
		return f, err
	}
	f.manifest, err = readManifest(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged) {
		return f, f.restart(identity) // nothing says whose the files are
	}
	if err != nil {
		return f, err
	}
	if f.manifest.FormatVersion < FormatVersion && !f.holdsWork() {
		return f, f.restart(identity)
	}
	if err := f.sweep(); err != nil {
		return f, err
	}
	return f, f.confirmIdentity(identity)
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// prepare makes the folder, and refuses one that holds anything else.
func (f *folder) prepare() error {
	entries, err := os.ReadDir(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(f.path, 0o777)
	}
	if err != nil {
		return fault.File("use the checkpoint folder", f.path, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); !isOurs(name) && !strings.HasPrefix(name, ".nfs") && name != "lost+found" {
			return fmt.Errorf("the checkpoint folder %s holds other files, such as %s; name a new or empty folder",
				f.path, name)
		}
	}
	return nil
}

func isOurs(name string) bool {
	name = strings.TrimSuffix(name, unfinished)
	hasOurSuffix := strings.HasSuffix(name, fileSuffix) || strings.HasSuffix(name, inventorySuffix)
	return strings.HasPrefix(name, prefix) && hasOurSuffix || name == manifestName || name == lockName
}

// takeLock uses a lock that the system drops however the process ends.
func (f *folder) takeLock() (err error) {
	path := filepath.Join(f.path, lockName)
	f.lock, err = disk.Lock(path)
	if errors.Is(err, disk.ErrLocked) {
		return fault.New(fault.Retry, "another running job uses the checkpoint folder %s; "+
			"wait for it to end, or name another folder", f.path)
	}
	if err != nil {
		return fault.File("lock", path, err)
	}
	return nil
}

func readManifest(folderPath string) (m manifest, err error) {
	path := filepath.Join(folderPath, manifestName)
	content, err := os.ReadFile(path)
	switch {
	case err != nil:
		return m, fault.File("read", path, err)
	case json.Unmarshal(content, &m) != nil:
		return m, errDamaged
	case m.FormatVersion > FormatVersion:
		return m, fmt.Errorf("the checkpoint in %s has format %d, from a later rankfold; "+
			"resume with that version, or remove the folder", folderPath, m.FormatVersion)
	case m.FormatVersion < 1 || m.ID == "" || m.Facts == nil || strings.ContainsAny(m.ID, "/\x00"):
		return m, errDamaged
	}
	return m, nil
}

func (f *folder) writeManifest() error {
	return f.write(manifestName, func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(f.manifest)
	})
}

// write makes a file that has its name only once it is whole and on disk.
func (f *folder) write(name string, fill func(io.Writer) error) error {
	path := filepath.Join(f.path, name)
	if err := disk.WriteThenRename(path+unfinished, path, fill); err != nil {
		return fault.File("write the checkpoint in", f.path, err)
	}
	return nil
}

func (f *folder) holdsWork() bool {
	names, err := f.names(prefix + f.manifest.ID)
	return err != nil || len(names) > 0
}

func (f *folder) names(start string) (names []string, err error) {
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return nil, fault.File("list", f.path, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, start) && isOurs(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// sweep removes unfinished files and those of other jobs.
func (f *folder) sweep() error {
	names, err := f.names(prefix)
	for _, name := range names {
		foreign := strings.HasSuffix(name, fileSuffix) && !strings.HasPrefix(name, prefix+f.manifest.ID)
		if foreign || strings.HasSuffix(name, unfinished) {
			f.discard(name)
		}
	}
	return err
}

// discard removes a file. One that stays is harmless, so errors are dropped.
func (f *folder) discard(name string) { _ = os.Remove(filepath.Join(f.path, name)) }

// remove deletes the checkpoint, and then its folder if nothing else is in it.
func (f *folder) remove() {
	names, _ := f.names(prefix)
	for _, name := range names {
		f.discard(name)
	}
	f.close()
	_ = os.Remove(f.path)
}

// close unlocks the checkpoint and leaves it for a later run.
func (f *folder) close() {
	if f.lock != nil {
		_ = f.lock.Close()
		f.lock = nil
	}
}
