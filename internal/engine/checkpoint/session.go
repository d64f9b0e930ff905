package checkpoint

import (
	"context"
	"errors"
	"sync"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/sortpartition"
)

// Options say where a checkpoint is, and what this rank has to read it with.
type Options struct {
	Path     string
	Identity Identity // it may be nil
	Store    *sortpartition.Store
	Threads  int
	Log      *zerolog.Logger
}

// Session is one rank's use of a checkpoint during one run. Take a count of six
// splits that is stopped, and run again on fewer ranks:
//
//	          first run, ranks 0 and 1                second run, rank 0 alone
//	Open      rank 0 locks the folder, and writes     finds the manifest
//	          a manifest with the id k3
//	SaveList  notes the inputs                        says which have changed
//	Restore   finds no file of stage 1                loads A and B, so that only
//	                                                  splits 4 and 5 are handed out
//	Save      k3-stage1-A: splits 0 and 2             k3-stage1-C: splits 4 and 5
//	          a signal; rank 1 finishes its split
//	          k3-stage1-B: splits 1 and 3
//	Remove    is never reached                        deletes the folder
//	Close     waits until B is on disk, and unlocks   has nothing left to do
//
// Every rank makes the same calls, except those of Save.
type Session struct {
	options Options
	job     context.Context
	comm    *cluster.Comm

	folder *folder
	format int
	// keeper is the rank that lists and removes this rank's folder: rank 0, or the
	// first of a host that does not see rank 0's.
	keeper int
	inUse  bool // a stage has begun, so any rank may be saving

	working context.Context
	giveUp  context.CancelCauseFunc
	// Files are written in the background, so that no thread waits for a disk.
	saves   *errgroup.Group
	writing sync.Mutex // one at a time
}

// Open starts a session of the job whose context is given.
func Open(job context.Context, comm *cluster.Comm, options Options) (_ *Session, err error) {
	s := &Session{options: options, job: job, comm: comm, folder: &folder{}}
	if comm.Rank() == 0 {
		if s.folder, err = own(options.Path, options.Identity); err != nil {
			s.folder.close()
			return nil, err
		}
	}
	if s.format, err = cluster.BroadcastValue(job, comm, s.folder.manifest.FormatVersion); err != nil {
		s.folder.close()
		return nil, err
	}
	s.working, s.giveUp = context.WithCancelCause(context.Background())
	context.AfterFunc(job, func() {
		if cause := context.Cause(job); isLoss(cause) {
			s.giveUp(cause)
		}
	})
	s.saves, s.working = errgroup.WithContext(s.working)
	s.saves.SetLimit(options.Threads + 1)
	return s, nil
}

func isLoss(cause error) bool {
	var failure *cluster.Failure
	return errors.As(cause, &failure) && failure.Lost
}

// Format returns the version that the checkpoint was begun in, which it keeps.
func (s *Session) Format() int { return s.format }

// Restart gives up the saved work, and begins a checkpoint of today's format.
func (s *Session) Restart() error {
	s.format = FormatVersion
	if s.comm.Rank() != 0 {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.folder.restart(s.options.Identity)
}

// Context is for work that will be saved. It ends when a rank is lost or a Save
// fails. After a signal or another error, the work in hand is worth finishing.
func (s *Session) Context() context.Context { return s.working }

// Confirm notes a fact that the work depends on, and fails if work was saved when
// it was different. Only rank 0 calls fingerprint.
func (s *Session) Confirm(name string, fingerprint func() string) error {
	if s.comm.Rank() != 0 {
		return nil
	}
	return s.folder.confirm(name, fingerprint())
}

// Save queues runs, with a note on them, as a new file of a stage that Restore has
// been called for. It reports any earlier failure to save.
func (s *Session) Save(stage int, note any, runs sortpartition.Runs) error {
	in, shared := s.folder, runs.Share()
	s.saves.Go(parallel.Guard(func() error {
		defer shared.Release()
		s.writing.Lock()
		defer s.writing.Unlock()
		return in.save(s.working, stage, note, shared)
	}))
	return context.Cause(s.working)
}

// Remove deletes the checkpoint, once the job has succeeded on every rank.
func (s *Session) Remove() error {
	s.giveUp(nil)
	_ = s.saves.Wait() // they are no longer wanted
	if err := s.comm.Barrier(s.job); err != nil {
		return err
	}
	if s.keeper == s.comm.Rank() {
		s.folder.remove()
	}
	return nil
}

// Close waits for what is queued, and leaves the checkpoint to a later run,
// unless the job failed before there could be any work in it.
func (s *Session) Close() {
	_ = s.saves.Wait() // a failure to save only means work redone
	if s.folder.lock != nil && !s.inUse && !s.folder.holdsWork() {
		s.folder.remove()
	}
	s.folder.close()
}
