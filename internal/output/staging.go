package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rankfold/rankfold/internal/base/disk"
)

const (
	stagingSuffix = ".rankfold-partial"
	lockSuffix    = ".lock"
)

// staging is the hidden folder in which a result grows:
//
//	.NAME.rankfold-partial/TOKEN/   beside a file, or a folder that is new
//	NAME/.rankfold-partial/TOKEN/   in a folder that exists, and may be a mount point
//
// The fixed name lets a later run remove what a killed one left. The random token
// keeps two runs from ever writing to one file. A running job locks TOKEN.lock, since
// a lock on the folder itself would hold only on one node of NFS.
type staging struct {
	target    target
	overwrite bool
	shared    bool // this rank sees rank 0's folder
	syncer    disk.Syncer

	mutex     sync.Mutex // so that remove comes wholly before or after a step
	folder    string
	publisher bool       // this rank made the folder
	closed    bool       // this rank is done with the folder
	held      []*os.File // the publisher's lock, and drafts
	parents   []string   // the folders made on the way to it, innermost first
}

func (t target) stagingPath(token string) string {
	if t.Kind == folder && disk.Exists(t.Path) {
		return filepath.Join(t.Path, stagingSuffix, token)
	}
	name := filepath.Base(t.Path)
	name = strings.ToValidUTF8(name[:min(len(name), 200)], "") // a name has at most 255 bytes
	return filepath.Join(filepath.Dir(t.Path), "."+name+stagingSuffix, token)
}

func newStaging(t target, overwrite bool) *staging {
	const cached = 128 << 20 // so a job that reads a small result next finds it in memory
	return &staging{target: t, overwrite: overwrite, folder: t.Staging, syncer: disk.Syncer{Cached: cached}}
}

// moveToThisHost is for a host that keeps its own parts, where the target may
// exist although rank 0's does not, or the reverse.
func (s *staging) moveToThisHost() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.folder = s.target.stagingPath(filepath.Base(s.folder))
}

// create makes the folder, unless it is there. Of several hosts that share it, one
// becomes its publisher.
func (s *staging) create() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return errAborted
	}
	if s.publisher || s.shared {
		return nil
	}
	if err := s.target.refuseOccupied(s.overwrite); err != nil {
		return err
	}
	outer := filepath.Dir(s.folder)
	for up := filepath.Dir(outer); !disk.Exists(up) && up != filepath.Dir(up); up = filepath.Dir(up) {
		s.parents = append(s.parents, up)
	}
	leftovers, _ := os.ReadDir(outer) // usually there is no such folder
	for _, leftover := range leftovers {
		if token := strings.TrimSuffix(leftover.Name(), lockSuffix); token != filepath.Base(s.folder) {
			removeUnlessLocked(filepath.Join(outer, token))
		}
	}
	err := os.MkdirAll(outer, 0o777)
	if err == nil {
		err = os.Mkdir(s.folder, 0o777)
	}
	if err == nil {
		held, _ := disk.Lock(s.folder + lockSuffix) // what keeps it from being made will also fail the result
		s.publisher, s.held = true, append(s.held, held)
	} else if !errors.Is(err, fs.ErrExist) {
		return s.target.writeError("", err)
	}
	return nil
}

// createDraft opens a new file that remove will close.
func (s *staging) createDraft(draft *stagedFile) error {
	if err := s.create(); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := draft.open(os.O_CREATE | os.O_EXCL)
	s.held = append(s.held, draft.File)
	return err
}

func removeUnlessLocked(folder string) {
	held, err := disk.Lock(folder + lockSuffix)
	if errors.Is(err, disk.ErrLocked) || errors.Is(err, fs.ErrPermission) { // another user's job may be running
		return
	}
	_ = held.Close()
	removeWithLock(folder)
}

// removeWithLock drops errors: what stays only takes up space.
func removeWithLock(folder string) {
	_ = os.RemoveAll(folder)
	_ = os.Remove(folder + lockSuffix)
}

// remove does its best: it runs when the job has ended, one way or the other. Any
// rank removes the folder, since its publisher may have died.
func (s *staging) remove() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed || s.target.isStream() {
		return
	}
	s.closed = true
	for _, file := range s.held {
		_ = file.Close() // first, since NFS keeps an open file in its folder
	}
	removeWithLock(s.folder)
	for _, emptied := range append([]string{filepath.Dir(s.folder)}, s.parents...) {
		_ = os.Remove(emptied)
	}
}

// leaveToPublisher keeps any other rank, once its share is written, from removing
// files while they are being published.
func (s *staging) leaveToPublisher() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = s.closed || !s.publisher
}

// publish, on the publisher, gives the finished files their real names.
func (s *staging) publish() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.publisher {
		return nil
	}
	if s.closed {
		return errAborted
	}
	if err := s.target.refuseOccupied(s.overwrite); err != nil { // another job may have come first
		return err
	}
	if s.target.Kind == oneFile {
		parent, name := filepath.Split(s.target.Path)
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
