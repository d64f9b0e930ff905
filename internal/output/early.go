package output

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rankfold/rankfold/internal/base/disk"
)

// earlyThreshold is how much of a result must be in sight before it goes early.
const earlyThreshold = 4 << 20

// earlyFile lets the disk work while the job still reduces. On rank 0, the pieces
// of part 0 go into a staged file in order, each as soon as all before it are
// there. That is a guess, since an earlier piece may yet turn up, here or on
// another rank. Commit checks it: the file then becomes the start of the result,
// or else its pieces are read back from it.
type earlyFile struct {
	destination *Destination

	mutex   sync.Mutex
	waiting []*earlySpool // in order
	seen    int64         // bytes given to any of its spools
	latest  *earlySpool   // to have had its turn
	busy    bool          // the turn is not over
	wrong   bool          // the guess has failed already

	writer disk.Writer // belongs to the spool whose turn it is
}

// earlySpool is one piece, first in an ordinary spool and then in the file.
type earlySpool struct {
	early    *earlyFile
	order    int64
	finished bool // under early.mutex

	mutex       sync.Mutex // another piece's thread may move it
	held        Spool
	inFile      bool
	start, size int64
}

func (e *earlyFile) newSpool(order int64) *earlySpool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	s := &earlySpool{early: e, order: order}
	at, _ := slices.BinarySearchFunc(e.waiting, order, func(s *earlySpool, order int64) int { return cmp.Compare(s.order, order) })
	e.waiting = slices.Insert(e.waiting, at, s)
	e.wrong = e.wrong || e.latest != nil && order < e.latest.order
	return s
}

// nextTurn returns the spool that may now move to the file, if that one is finished
// or is the caller's. It needs the mutex.
func (e *earlyFile) nextTurn(caller *earlySpool) *earlySpool {
	if e.busy || e.wrong || e.seen < earlyThreshold || len(e.waiting) == 0 || e.waiting[0] != caller && !e.waiting[0].finished {
		return nil
	}
	e.latest, e.waiting, e.busy = e.waiting[0], e.waiting[1:], true
	return e.latest
}

// advance moves what it can. A finished piece's turn ends once it has moved.
func (e *earlyFile) advance(caller *earlySpool, written int, finished bool) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.seen += int64(written)
	if caller.finished = finished; finished && caller == e.latest {
		e.busy = false
	}
	for s := e.nextTurn(caller); s != nil; s = e.nextTurn(caller) {
		e.mutex.Unlock()
		err := s.move()
		e.mutex.Lock()
		if err != nil {
			return err
		}
		e.busy = !s.finished
	}
	return nil
}

func (e *earlyFile) path() string { return filepath.Join(e.destination.stage.folder, ".early") }

func (e *earlyFile) create() error {
	d := e.destination
	if err := d.stageOnRankZero(); err != nil {
		return err
	}
	return d.unlessAborted(func() (err error) {
		d.opened, err = os.OpenFile(e.path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		e.writer.File, e.writer.Syncer = d.opened, &d.stage.syncer
		return d.target.writeError("", err)
	})
}

func (e *earlyFile) Write(data []byte) (int, error) {
	n, err := e.writer.Write(data)
	return n, e.destination.target.writeError("", err)
}

// settle makes the file the start of the result, if its pieces lie where they
// belong, and then drops their spools. It returns what tidies up otherwise.
func (e *earlyFile) settle(pieces []piece, placements []placement) (tidy func(), err error) {
	if e == nil || e.writer.File == nil {
		return func() {}, nil
	}
	var moved []int
	right := true
	for i := range pieces {
		if s, ok := pieces[i].spool.(*earlySpool); ok && s.inFile && s.size > 0 {
			moved, right = append(moved, i), right && placements[i].Offset == s.start && placements[i].Writer == 0
		}
	}
	if err = e.writer.Close(); err == nil && right && len(moved) > 0 {
		err = os.Rename(e.path(), filepath.Join(e.destination.stage.folder, placements[moved[0]].Name))
		for _, i := range moved {
			pieces[i].release()
		}
	}
	return func() { _ = os.Remove(e.path()) }, e.destination.target.writeError("", err)
}

func (s *earlySpool) move() (err error) {
	if s.early.writer.File == nil {
		if err := s.early.create(); err != nil {
			return err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.inFile, s.start = true, s.early.writer.Offset; s.held != nil {
		_, err = s.held.WriteTo(s.early)
	}
	return cmp.Or(err, s.dropHeld())
}

// Write needs no lock: until the piece is finished, only its own thread moves it.
func (s *earlySpool) Write(data []byte) (n int, err error) {
	if s.size += int64(len(data)); s.inFile {
		return s.early.Write(data)
	}
	if s.held == nil {
		s.held = s.early.destination.newSpool()
	}
	if n, err = s.held.Write(data); err != nil {
		return n, err
	}
	return n, s.early.advance(s, n, false)
}

func (s *earlySpool) finish() error { return s.early.advance(s, 0, true) }

func (s *earlySpool) WriteTo(to io.Writer) (int64, error) {
	switch {
	case s.inFile:
		return copyRange(to, s.early.path(), s.start, s.size)
	case s.held != nil:
		return s.held.WriteTo(to)
	}
	return 0, nil
}

func (s *earlySpool) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.dropHeld()
}

func (s *earlySpool) dropHeld() (err error) {
	if s.held != nil {
		err, s.held = s.held.Close(), nil
	}
	return err
}
