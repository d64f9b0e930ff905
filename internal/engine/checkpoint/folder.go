// Package checkpoint keeps a job's finished work in a folder: a manifest that
// says which job it is, and pieces, each a file of sorted runs that is synced
// before it gets its name. docs/reliability.md gives the format.
package checkpoint

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

// FormatVersion is the version of the manifest, of pieces, and of the records
// that the built-in jobs keep in them.
const FormatVersion = 1

const (
	prefix       = "rankfold-"
	manifestName = prefix + "checkpoint.json"
	lockName     = prefix + "lock"
	unfinished   = ".tmp"
)

type manifest struct {
	FormatVersion int `json:"format_version"`
	// ID is in each piece's name, so that no other job's piece is ever read.
	ID string `json:"id"`
	// Facts are what the saved work depends on, by name.
	Facts map[string]string `json:"facts"`
}

// Folder is a checkpoint as one rank sees it.
type Folder struct {
	path     string
	manifest manifest
	lock     *os.File // held by the owner
}

// Own locks the checkpoint at path for this job, or starts one there.
func Own(path string) (_ *Folder, err error) {
	f := &Folder{path: path}
	if err := f.prepare(); err != nil {
		return nil, err
	}
	if err := f.takeLock(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			f.Close()
		}
	}()
	f.manifest, err = readManifest(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged) {
		// With no manifest nothing says whose the pieces are, so they are redone.
		f.manifest = manifest{FormatVersion, newID(), map[string]string{}}
		err = f.writeManifest()
	}
	if err != nil {
		return nil, err
	}
	return f, f.sweep()
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// Attach joins the checkpoint that another rank owns, and reports whether this
// host sees the owner's folder. If not, the host keeps pieces in its own.
func Attach(path, id string) (_ *Folder, shared bool, err error) {
	f := &Folder{path: path, manifest: manifest{ID: id}}
	if seen, err := readManifest(path); err == nil && seen.ID == id {
		return f, true, nil
	}
	return f, false, f.prepare()
}

// ID tells this checkpoint from any other.
func (f *Folder) ID() string { return f.manifest.ID }

// prepare makes the folder, and refuses one that holds anything else.
func (f *Folder) prepare() error {
	entries, err := os.ReadDir(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(f.path, 0o777)
	}
	if err != nil {
		return fault.File("use the checkpoint folder", f.path, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); !isOurs(name) && !strings.HasPrefix(name, ".nfs") && name != "lost+found" {
			return fmt.Errorf("the checkpoint folder %s holds other files, such as %s; name a new or empty folder", f.path, name)
		}
	}
	return nil
}

func isOurs(name string) bool {
	name = strings.TrimSuffix(name, unfinished)
	return name == manifestName || name == lockName || strings.HasPrefix(name, prefix) && strings.HasSuffix(name, pieceSuffix)
}

// takeLock uses a lock that the system drops however the process ends.
func (f *Folder) takeLock() (err error) {
	path := filepath.Join(f.path, lockName)
	if f.lock, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return fault.File("lock", path, err)
	}
	// Any other error means a file system without locks, where nothing can be done.
	if err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		f.Close()
		return fault.New(fault.Retry, "another running job uses the checkpoint folder %s; wait for it to end, or name another folder", f.path)
	}
	return nil
}

func readManifest(folder string) (m manifest, err error) {
	path := filepath.Join(folder, manifestName)
	content, err := os.ReadFile(path)
	switch {
	case err != nil:
		return m, fault.File("read", path, err)
	case json.Unmarshal(content, &m) != nil:
		return m, errDamaged
	case m.FormatVersion > FormatVersion:
		return m, fmt.Errorf("the checkpoint in %s has format %d, from a later rankfold; resume with that version, or remove the folder", folder, m.FormatVersion)
	case m.FormatVersion < 1 || m.ID == "" || m.Facts == nil || strings.ContainsAny(m.ID, "/\x00"):
		return m, errDamaged
	}
	return m, nil
}

func (f *Folder) writeManifest() error {
	return f.write(manifestName, func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(f.manifest)
	})
}

// write makes a file that has its name only once it is whole and on disk.
func (f *Folder) write(name string, fill func(io.Writer) error) error {
	path := filepath.Join(f.path, name)
	file, err := os.Create(path + unfinished)
	if err == nil {
		writer := disk.Writer{File: file, Syncer: new(disk.Syncer)}
		if err = cmp.Or(fill(&writer), writer.Flush(), writer.Syncer.Wait()); err == nil {
			err = disk.Sync(file)
		}
		if err = errors.Join(err, file.Close()); err == nil {
			err = os.Rename(path+unfinished, path)
		}
	}
	if err != nil {
		_ = os.Remove(path + unfinished)
		return fault.File("write the checkpoint in", f.path, err)
	}
	disk.SyncNames(f.path) // a lost name only means work redone
	return nil
}

// Confirm, on the owner, notes a fact that the work depends on. It fails if work
// was saved when the fact was different.
func (f *Folder) Confirm(name, value string) error {
	was, known := f.manifest.Facts[name]
	if was == value && known {
		return nil
	}
	if known && f.holdsWork() {
		return fmt.Errorf("the checkpoint in %s was saved by a run that differs in its %s; "+
			"run the same command on the same files to resume, or remove the folder to start again", f.path, name)
	}
	if known {
		// Other hosts may hold pieces in folders of their own.
		f.manifest.ID = newID()
	}
	f.manifest.Facts[name] = value
	return f.writeManifest()
}

func (f *Folder) holdsWork() bool {
	names, err := f.names(prefix + f.manifest.ID)
	return err != nil || len(names) > 0
}

func (f *Folder) names(start string) (names []string, err error) {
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

// sweep removes unfinished files and the pieces of other jobs.
func (f *Folder) sweep() error {
	names, err := f.names(prefix)
	for _, name := range names {
		if strings.HasSuffix(name, unfinished) || strings.HasSuffix(name, pieceSuffix) && !strings.HasPrefix(name, prefix+f.manifest.ID) {
			f.Discard(name)
		}
	}
	return err
}

// Discard removes a piece. One that stays is harmless, so errors are dropped.
func (f *Folder) Discard(name string) { _ = os.Remove(filepath.Join(f.path, name)) }

// Remove deletes the checkpoint, and then its folder if nothing else is in it.
func (f *Folder) Remove() {
	names, _ := f.names(prefix)
	for _, name := range names {
		f.Discard(name)
	}
	f.Close()
	_ = os.Remove(f.path)
}

// Abandon is Close for a job that has failed. It leaves no empty checkpoint.
func (f *Folder) Abandon() {
	if f.lock != nil && !f.holdsWork() {
		f.Remove()
	}
	f.Close()
}

// Close unlocks the checkpoint and leaves it for a later run.
func (f *Folder) Close() {
	if f.lock != nil {
		_ = f.lock.Close()
		f.lock = nil
	}
}
