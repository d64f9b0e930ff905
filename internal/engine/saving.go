package engine

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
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

	// isDue reports whether work that took so long should be saved now.
	isDue(unsaved time.Duration) bool
	saveSplits(stage StageID, splits []int, made result) error
	// resumeSplits returns this rank's share of a map stage's saved work and, on
	// rank 0, which splits all the shares cover.
	resumeSplits(stage StageID, splits int) (resumed result, done []bool, err error)
	// resumeOrReduce returns a later stage's saved runs, or else saves reduce's.
	resumeOrReduce(stage StageID, reduce producer) (sortpartition.Runs, error)
}

func newSaver(j *Job) (saver, error) {
	if j.options.Checkpoint == "" {
		return noCheckpoint{j.ctx}, nil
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

type noCheckpoint struct{ ctx context.Context }

func (noCheckpoint) Confirm(string, func() string) error               { return nil }
func (n noCheckpoint) Context() context.Context                        { return n.ctx }
func (noCheckpoint) FirstSaved([]int) (int, error)                     { return 0, nil }
func (noCheckpoint) Remove() error                                     { return nil }
func (noCheckpoint) Close()                                            {}
func (noCheckpoint) isDue(time.Duration) bool                          { return false }
func (noCheckpoint) saveSplits(StageID, []int, result) error           { return nil }
func (noCheckpoint) resumeSplits(StageID, int) (result, []bool, error) { return result{}, nil, nil }

func (noCheckpoint) resumeOrReduce(_ StageID, reduce producer) (sortpartition.Runs, error) {
	return reduce()
}

type withCheckpoint struct {
	*checkpoint.Session
	job *Job
}

// mappedNote describes a checkpoint file of a map stage.
type mappedNote struct {
	Splits  []int   `json:"splits"`
	Metrics metrics `json:"tally"`
}

func (c withCheckpoint) isDue(unsaved time.Duration) bool {
	return unsaved >= c.job.options.CheckpointEvery
}

func (c withCheckpoint) saveSplits(stage StageID, splits []int, made result) error {
	return c.Save(int(stage), mappedNote{splits, made.metrics}, made.runs)
}

func (c withCheckpoint) resumeSplits(stage StageID, splits int) (resumed result, done []bool, err error) {
	j := c.job
	files, err := checkpoint.Restore(c.Session, int(stage), func(notes []mappedNote) []bool {
		done = make([]bool, splits)
		// A rank that woke after its job had ended may have saved splits twice.
		unwanted := func(split int) bool { return split < 0 || split >= splits || done[split] }
		accepted, bytes := make([]bool, len(notes)), int64(0)
		for i, note := range notes {
			if slices.ContainsFunc(note.Splits, unwanted) {
				continue
			}
			for _, split := range note.Splits {
				done[split] = true
			}
			accepted[i] = true
			bytes += note.Metrics.InputBytes
		}
		j.comm.AddProgress(bytes)
		j.report.ResumedBytes += bytes
		if slices.Contains(accepted, true) {
			j.Log().Info().Msgf("resuming stage %d from the checkpoint, which holds the work on %v of input",
				stage, memory.Size(bytes))
		}
		return accepted
	})
	for _, file := range files {
		resumed.add(result{file.Runs, file.Note.Metrics})
	}
	return resumed, done, err
}

// reducedNote describes one rank's checkpoint file of a later stage, which is of
// use only together with all the others of its attempt.
type reducedNote struct {
	Attempt string         `json:"attempt"`
	Rank    int            `json:"rank"`
	Ranks   int            `json:"ranks"`
	Metrics metricsByStage `json:"tallies,omitempty"` // rank 0's: of every stage so far
}

func (c withCheckpoint) resumeOrReduce(stage StageID, reduce producer) (sortpartition.Runs, error) {
	j := c.job
	runs, resumed, err := c.resumeReduced(stage)
	if err != nil || resumed {
		return runs, err
	}
	if runs, err = reduce(); err != nil {
		return nil, err
	}
	note := reducedNote{Rank: j.comm.Rank(), Ranks: j.comm.Size()}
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
	files, err := checkpoint.Restore(c.Session, int(stage), func(notes []reducedNote) []bool {
		byRank, accepted := wholeAttempt(notes), make([]bool, len(notes))
		for _, i := range byRank {
			accepted[i] = true
		}
		if byRank != nil {
			saved = notes[byRank[0]].Metrics
			j.Log().Info().Msgf("resuming after stage %d, which the checkpoint holds", stage)
		}
		return accepted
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

// wholeAttempt returns, for an attempt of which every rank's file is there, where
// each rank's stands in notes.
func wholeAttempt(notes []reducedNote) map[int]int {
	attempts := map[string]map[int]int{}
	for i, note := range notes {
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
