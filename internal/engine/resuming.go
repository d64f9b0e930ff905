package engine

import (
	"context"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/sortpartition"
)

// loaded is a saved piece that this rank has read.
type loaded[Note any] struct {
	name string
	note Note
	runs sortpartition.Runs
}

// restore reads a stage's saved pieces, each on some rank that can see it. Rank 0
// calls choose with the notes of all that are whole, and the ranks keep those that
// it accepts. The others are removed, so their work is done again.
func restore[Note any](j *Job, stage StageID, choose func(notes []Note) []bool) (kept []loaded[Note], err error) {
	pieces, err := loadPieces[Note](j, stage)
	if err != nil {
		return nil, err
	}
	notes := make([]Note, len(pieces))
	for i := range pieces {
		notes[i] = pieces[i].note
	}
	byRank, err := cluster.GatherValues(j.ctx, j.comm, notes)
	if err != nil {
		return nil, err
	}
	var accepted []bool
	if j.comm.Rank() == 0 {
		accepted = choose(slices.Concat(byRank...))
	}
	if accepted, err = cluster.BroadcastValue(j.ctx, j.comm, accepted); err != nil {
		return nil, err
	}
	first, err := j.comm.SumBefore(j.ctx, int64(len(pieces)))
	if err != nil {
		return nil, err
	}
	for i, p := range pieces {
		if accepted[int(first[0])+i] {
			kept = append(kept, p)
		} else {
			p.runs.Release()
			j.saver.folder.Discard(p.name)
		}
	}
	return kept, nil
}

func loadPieces[Note any](j *Job, stage StageID) ([]loaded[Note], error) {
	names, err := j.dealPieces(stage)
	if err != nil {
		return nil, err
	}
	pieces := make([]loaded[Note], len(names))
	err = parallel.Each(j.ctx, j.Threads(), len(names), func(_ context.Context, _, i int) (err error) {
		p := &pieces[i]
		p.runs, err = j.saver.folder.Load(names[i], j.store, &p.note)
		if checkpoint.IsDamaged(err) {
			j.Log().Warn().Msgf("the checkpoint's piece %s is damaged, so its work is done again", names[i])
			j.saver.folder.Discard(names[i])
			return nil
		}
		p.name = names[i]
		return err
	})
	return slices.DeleteFunc(pieces, func(p loaded[Note]) bool { return p.name == "" }), err
}

// dealPieces returns this rank's share of the pieces that its host can see.
func (j *Job) dealPieces(stage StageID) (mine []string, err error) {
	if err := j.attach(); err != nil {
		return nil, err
	}
	type view struct {
		Shared bool
		Names  []string
	}
	own := view{Shared: j.saver.shared}
	if j.saver.lists {
		if own.Names, err = j.saver.folder.Pieces(int(stage)); err != nil {
			return nil, err
		}
	}
	views, err := cluster.AllGatherValues(j.ctx, j.comm, own)
	if err != nil {
		return nil, err
	}
	lister := func(rank int) int {
		if views[rank].Shared {
			return 0
		}
		return j.place.leaders[rank]
	}
	index, readers := 0, 0
	for rank := range views {
		if rank == j.comm.Rank() {
			index = readers
		}
		if lister(rank) == lister(j.comm.Rank()) {
			readers++
		}
	}
	names := views[lister(j.comm.Rank())].Names
	for i := index; i < len(names); i += readers {
		mine = append(mine, names[i])
	}
	return mine, nil
}

// resume takes up a map stage's saved work. On rank 0 it returns which splits
// that covers.
func (m *mapping) resume() (done []bool, err error) {
	j := m.job
	if j.saver == nil {
		return nil, nil
	}
	kept, err := restore(j, m.stage, func(notes []mappedNote) (accepted []bool) {
		done = make([]bool, m.input.Splits())
		var resumed int64
		for _, note := range notes {
			// A rank that woke after its job had ended may have saved splits twice.
			fresh := !slices.ContainsFunc(note.Splits, func(split int) bool { return split < 0 || split >= len(done) || done[split] })
			if accepted = append(accepted, fresh); fresh {
				for _, split := range note.Splits {
					done[split] = true
				}
				resumed += note.Tally.InputBytes
			}
		}
		j.comm.AddProgress(resumed)
		if j.account.resumedBytes += resumed; slices.Contains(accepted, true) {
			j.Log().Info().Msgf("resuming stage %d from the checkpoint, which holds the work on %v of input", m.stage, memory.Size(resumed))
		}
		return accepted
	})
	for _, p := range kept {
		m.add(p.runs, p.note.Tally)
	}
	return done, err
}

// resumeReduced returns the stage's saved runs, if all of them were saved.
func (d *Dataset) resumeReduced() (runs sortpartition.Runs, whole bool, err error) {
	j := d.job
	if j.saver == nil {
		return nil, false, nil
	}
	defer j.account.enter(report.PhaseMap)()
	var tallies map[StageID]tally
	kept, err := restore(j, d.stage, func(notes []reducedNote) (accepted []bool) {
		accepted = make([]bool, len(notes))
		for rank, at := range wholeAttempt(notes) {
			if accepted[at] = true; rank == 0 {
				tallies = notes[at].Tallies
			}
		}
		return accepted
	})
	if err != nil {
		return nil, false, err
	}
	if tallies, err = cluster.BroadcastValue(j.ctx, j.comm, tallies); err != nil {
		return nil, false, err
	}
	for stage, saved := range tallies {
		if _, ran := j.tallies[stage]; !ran {
			j.tallies[stage] = saved
			j.account.resumedBytes += saved.InputBytes
		}
	}
	if len(tallies) > 0 && j.comm.Rank() == 0 {
		j.Log().Info().Msgf("resuming after stage %d, which the checkpoint holds", d.stage)
	}
	for _, p := range kept {
		runs = append(runs, p.runs...)
	}
	return runs, len(tallies) > 0, nil
}

// wholeAttempt returns, for an attempt of which every rank's piece is there, where
// each rank's stands in notes.
func wholeAttempt(notes []reducedNote) map[int]int {
	attempts := map[string]map[int]int{}
	for at, note := range notes {
		if attempts[note.Attempt] == nil {
			attempts[note.Attempt] = map[int]int{}
		}
		if attempts[note.Attempt][note.Rank] = at; len(attempts[note.Attempt]) == note.Ranks {
			return attempts[note.Attempt]
		}
	}
	return nil
}
