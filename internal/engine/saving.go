package engine

import (
	"context"
	"crypto/rand"
	"maps"
	"time"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/sortpartition"
)

// saver is what becomes of finished work. The exported methods are those of
// checkpoint.Session, whose comment follows a checkpoint through its life.
type saver interface {
	Confirm(name string, fingerprint func() string) error
	Context() context.Context
	FirstSaved(stages []int) (int, error)
	Remove() error
	Close()

	list(arguments []string, options input.Options) (*input.Plan, error)
	// resumeSplits returns this rank's share of a map stage's saved work and, on
	// rank 0, which splits all the shares cover.
	resumeSplits(*mapping) (resumed result, done []bool, err error)
	// track returns the record of what a thread has mapped and not yet saved.
	track(*mapping, *Task) tracker
	// patience is how long the other threads may go on after one has failed.
	patience() time.Duration
	// resumeOrReduce returns a later stage's saved runs, or else saves reduce's.
	resumeOrReduce(stage StageID, reduce producer) (sortpartition.Runs, error)
}

func newSaver(j *Job) (saver, error) {
	if j.options.Checkpoint == "" {
		return noCheckpoint{j}, nil
	}
	session, err := checkpoint.Open(j.ctx, j.comm, checkpoint.Options{
		Path: j.options.Checkpoint, Identity: j.options.Identity, Store: j.store, Threads: j.Threads(), Log: j.Log(),
	})
	return withCheckpoint{session, j}, err
}

// DependsOn names something that decides the answer besides the command line and
// the listed inputs, so that work is never resumed once it has changed. Only rank
// 0 of a job with a checkpoint calls fingerprint.
func (j *Job) DependsOn(name string, fingerprint func() string) error {
	return j.saver.Confirm(name, fingerprint)
}

// FirstSaved returns the first of some stages of which the checkpoint holds any
// work, or 0. A job with several ways to its answer resumes the one that it began.
// Every rank must call it.
func (j *Job) FirstSaved(stages ...StageID) (StageID, error) {
	ids := make([]int, len(stages))
	for i, stage := range stages {
		ids[i] = int(stage)
	}
	first, err := j.saver.FirstSaved(ids)
	return StageID(first), err
}

// tracker follows one thread through a map stage.
type tracker interface {
	// add follows the mapping of a split, and reports whether it is time to save.
	add(split int, took time.Duration) bool
	// isDueBefore reports whether to save before a split is begun.
	isDueBefore(split int) bool
	// save stores what was made of the splits since its last call.
	save(made *result) error
}

// HasCheckpoint reports whether work is saved. If not, a mapper is flushed only once.
func (j *Job) HasCheckpoint() bool { return j.options.Checkpoint != "" }

type noCheckpoint struct{ job *Job }

func (noCheckpoint) Confirm(string, func() string) error           { return nil }
func (n noCheckpoint) Context() context.Context                    { return n.job.ctx }
func (noCheckpoint) FirstSaved([]int) (int, error)                 { return 0, nil }
func (noCheckpoint) Remove() error                                 { return nil }
func (noCheckpoint) Close()                                        {}
func (noCheckpoint) resumeSplits(*mapping) (result, []bool, error) { return result{}, nil, nil }
func (n noCheckpoint) track(*mapping, *Task) tracker               { return n }
func (noCheckpoint) patience() time.Duration                       { return 0 }
func (noCheckpoint) add(int, time.Duration) bool                   { return false }
func (noCheckpoint) isDueBefore(int) bool                          { return false }
func (noCheckpoint) save(*result) error                            { return nil }

func (noCheckpoint) resumeOrReduce(_ StageID, reduce producer) (sortpartition.Runs, error) {
	return reduce()
}

type withCheckpoint struct {
	*checkpoint.Session
	job *Job
}

func (withCheckpoint) patience() time.Duration { return savingGrace }

// sharesOfInput bounds a checkpoint file to that share of the input, unless it is
// of one file. So in a short job, too, a bad file spoils little.
const sharesOfInput = 32

// A thread that has combined its input into more than smallSave bytes would make most of
// those keys again. So it maps inputPerSavedByte times as much before it saves for a file's sake.
const (
	smallSave         = 1 << 20
	inputPerSavedByte = 64
)

// unsavedSplits is the tracker of a job with a checkpoint.
type unsavedSplits struct {
	*mapping
	session *checkpoint.Session
	task    *Task
	note    mappedNote
	bytes   int64
	owed    int64 // bytes to map before a save pays
	since   time.Time
}

func (c withCheckpoint) track(m *mapping, t *Task) tracker {
	t.digests = map[int]uint64{}
	return &unsavedSplits{mapping: m, session: c.Session, task: t, since: time.Now()}
}

func (u *unsavedSplits) add(split int, took time.Duration) bool {
	u.note.Splits = append(u.note.Splits, split)
	u.bytes += u.input.SplitBytes(split)
	if u.session.Format() > 1 {
		from := u.job.originOf(u.input, split)
		from.Content = locate(u.input, split).content(u.task.digests)
		clear(u.task.digests)
		u.note.Origins, u.note.Basis = append(u.note.Origins, from), u.basis
	}
	return time.Since(u.since)+took >= u.job.options.CheckpointEvery // the next would likely take as long
}

func (u *unsavedSplits) isDueBefore(split int) bool {
	if u.bytes <= max(u.totalBytes/sharesOfInput, u.owed) {
		return false
	}
	return locate(u.input, split).file() != locate(u.input, u.note.Splits[len(u.note.Splits)-1]).file()
}

func (u *unsavedSplits) save(made *result) error {
	for _, from := range u.note.Origins {
		made.metrics.Origins += hashOf(from.Key, from.Content)
	}
	note := u.note
	note.Metrics = made.metrics
	if u.job.usesAllInputs.Load() {
		note.Basis = u.strictBasis()
	}
	u.owed = 0
	if saved := made.runs.Bytes(); saved > smallSave && saved < u.bytes/2 {
		u.owed = inputPerSavedByte * saved
	}
	u.note, u.bytes, u.since = mappedNote{}, 0, time.Now()
	return u.session.Save(int(u.stage), note, made.runs)
}

// reducedNote describes one rank's checkpoint file of a later stage, which is of
// use only together with all the others of its attempt.
type reducedNote struct {
	Attempt string         `json:"attempt"`
	Rank    int            `json:"rank"`
	Ranks   int            `json:"ranks"`
	Basis   uint64         `json:"basis,string,omitempty"`
	Metrics metricsByStage `json:"tallies,omitempty"` // rank 0's: of every stage so far
}

func (c withCheckpoint) resumeOrReduce(stage StageID, reduce producer) (sortpartition.Runs, error) {
	j := c.job
	if err := c.confirmArguments(); err != nil {
		return nil, err
	}
	runs, resumed, err := c.resumeReduced(stage)
	if err != nil || resumed {
		return runs, err
	}
	if runs, err = reduce(); err != nil {
		return nil, err
	}
	note := reducedNote{Rank: j.comm.Rank(), Ranks: j.comm.Size(), Basis: c.basisOfReduce()}
	if note.Attempt, err = cluster.BroadcastValue(j.ctx, j.comm, rand.Text()); err != nil {
		return nil, err
	}
	if note.Rank == 0 {
		note.Metrics = maps.Clone(j.metrics)
	}
	return runs, c.Save(int(stage), note, runs)
}

func (c withCheckpoint) resumeReduced(stage StageID) (runs sortpartition.Runs, resumed bool, err error) {
	j := c.job
	defer j.progress.enter(report.PhaseMap)()
	var saved metricsByStage
	files, err := checkpoint.Restore(c.Session, int(stage), func(notes []reducedNote) ([]bool, error) {
		byRank, accepted := wholeAttempt(notes, c.basisOfReduce()), make([]bool, len(notes))
		for _, i := range byRank {
			accepted[i] = true
		}
		if byRank != nil {
			saved = notes[byRank[0]].Metrics
			j.Log().Info().Msgf("resuming after stage %d, which the checkpoint holds", stage)
		}
		return accepted, nil
	})
	if err != nil {
		return nil, false, err
	}
	saved, err = cluster.BroadcastValue(j.ctx, j.comm, saved)
	for earlier, its := range saved {
		if _, ran := j.metrics[earlier]; !ran {
			j.metrics[earlier] = its
			j.report.ResumedBytes += its.InputBytes
		}
	}
	for _, file := range files {
		runs = append(runs, file.Runs...)
	}
	return runs, len(saved) > 0, err
}

// basisOfReduce is a hash of all the inputs, since a later stage is resumed
// without a look at those before it.
func (c withCheckpoint) basisOfReduce() uint64 {
	if c.Format() == 1 {
		return 0
	}
	return hashOf(c.job.used, c.job.ownFormat(), c.job.listed)
}

// wholeAttempt returns, for an attempt that is still right and of which every rank's
// file is there, where each rank's stands in notes.
func wholeAttempt(notes []reducedNote, basis uint64) map[int]int {
	attempts := map[string]map[int]int{}
	for i, note := range notes {
		if note.Basis != basis || note.Metrics.sum().MayMend {
			continue
		}
		if attempts[note.Attempt] == nil {
			attempts[note.Attempt] = map[int]int{}
		}
		attempts[note.Attempt][note.Rank] = i
		if len(attempts[note.Attempt]) == note.Ranks {
			return attempts[note.Attempt]
		}
	}
	return nil
}
