package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/sortpartition"
)

// mappedNote describes a piece of a map stage.
type mappedNote struct {
	Splits []int `json:"splits"`
	Tally  tally `json:"tally"`
}

// reducedNote describes one rank's piece of a later stage, which is of use only
// together with all the others of its attempt.
type reducedNote struct {
	Attempt string            `json:"attempt"`
	Rank    int               `json:"rank"`
	Ranks   int               `json:"ranks"`
	Tallies map[StageID]tally `json:"tallies,omitempty"` // rank 0's: of every stage so far
}

// saver writes pieces in the background, so that no thread waits for a disk.
type saver struct {
	folder *checkpoint.Folder
	// lists says that this rank speaks for a folder: the owner's, or that of a
	// host that does not see the owner's.
	lists   bool
	shared  bool
	started bool

	pieces  chan piece
	ctx     context.Context // ends when saving fails or is no longer wanted
	cancel  context.CancelCauseFunc
	stopped chan struct{}
	release func()
}

type piece struct {
	folder *checkpoint.Folder
	stage  StageID
	note   any
	runs   sortpartition.Runs
}

func (j *Job) openCheckpoint() error {
	path := j.options.Checkpoint
	if path == "" {
		return nil
	}
	j.saver = &saver{lists: j.comm.Rank() == 0, shared: true}
	if j.comm.Rank() == 0 {
		var err error
		if j.saver.folder, err = checkpoint.Own(path); err != nil {
			return err
		}
		if err := j.confirmIdentity(); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) confirmIdentity() error {
	if j.options.Identity == nil {
		return nil
	}
	facts := j.options.Identity()
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		if err := j.saver.folder.Confirm(name, facts[name]); err != nil {
			return err
		}
	}
	return nil
}

// DependsOn names something that decides the answer besides the command line and
// the listed inputs, so that work is never resumed once it has changed. Only rank
// 0 of a job with a checkpoint calls fingerprint.
func (j *Job) DependsOn(name string, fingerprint func() string) error {
	if j.saver == nil || j.comm.Rank() != 0 {
		return nil
	}
	return j.saver.folder.Confirm(name, fingerprint())
}

// attach connects every rank to the checkpoint. It comes before each stage, since
// a changed fact gives a checkpoint that holds no work a new identity.
func (j *Job) attach() error {
	s, id := j.saver, ""
	if j.comm.Rank() == 0 {
		id = s.folder.ID()
	}
	id, err := cluster.BroadcastValue(j.ctx, j.comm, id)
	if err != nil {
		return err
	}
	if s.folder == nil || s.folder.ID() != id {
		if s.folder, s.shared, err = checkpoint.Attach(j.options.Checkpoint, id); err != nil {
			return err
		}
		s.lists = !s.shared && j.place.index == 0
	}
	if !s.started {
		s.started = true
		working, release := j.workingContext()
		s.ctx, s.cancel = context.WithCancelCause(working)
		s.pieces, s.stopped, s.release = make(chan piece, j.Threads()), make(chan struct{}), release
		go s.work()
	}
	return nil
}

// workingContext is the job's context, except that it outlasts a request to stop
// if there is a checkpoint, so that the work in hand can be finished and saved.
func (j *Job) workingContext() (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(j.ctx))
	stop := context.AfterFunc(j.ctx, func() {
		cause := context.Cause(j.ctx)
		var failure *cluster.Failure
		if lost := errors.As(cause, &failure) && failure.Lost; lost || j.saver == nil || fault.KindOf(cause) != fault.Retry {
			cancel(cause)
		}
	})
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

func (s *saver) work() {
	defer close(s.stopped)
	for p := range s.pieces {
		if s.ctx.Err() == nil {
			if err := parallel.Guard(func() error { return p.folder.Save(s.ctx, int(p.stage), p.note, p.runs) })(); err != nil {
				s.cancel(err)
			}
		}
		p.runs.Release()
	}
}

// save queues runs to be saved, and reports any earlier failure to save. It does
// nothing without a checkpoint.
func (s *saver) save(stage StageID, note any, runs sortpartition.Runs) error {
	if s == nil {
		return nil
	}
	select {
	case s.pieces <- piece{s.folder, stage, note, runs.Share()}:
	case <-s.ctx.Done():
	}
	return context.Cause(s.ctx)
}

func (d *Dataset) saveReduced(runs sortpartition.Runs) (err error) {
	j := d.job
	if j.saver == nil {
		return nil
	}
	note := reducedNote{Rank: j.comm.Rank(), Ranks: j.comm.Size()}
	if note.Attempt, err = cluster.BroadcastValue(j.ctx, j.comm, rand.Text()); err != nil {
		return err
	}
	if note.Rank == 0 {
		note.Tallies = maps.Clone(j.tallies)
	}
	return j.saver.save(d.stage, note, runs)
}

// drain waits until what is queued has been saved or dropped.
func (s *saver) drain() {
	if s.pieces != nil {
		close(s.pieces)
		<-s.stopped
		s.release()
		s.pieces = nil
	}
}

func (s *saver) close() {
	if s == nil {
		return
	}
	s.drain()
	switch {
	case s.folder == nil:
	case s.started: // other ranks may still be saving
		s.folder.Close()
	default:
		s.folder.Abandon()
	}
}

// removeCheckpoint comes when the job has succeeded on every rank.
func (j *Job) removeCheckpoint() error {
	s := j.saver
	if s == nil {
		return nil
	}
	if s.cancel != nil {
		s.cancel(nil)
	}
	s.drain()
	if err := j.comm.Barrier(j.ctx); err != nil {
		return err
	}
	if s.lists {
		s.folder.Remove()
	}
	return nil
}
