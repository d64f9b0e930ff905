package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// mappedNote describes a checkpoint file of a map stage. Format 1 has neither a
// basis nor origins.
type mappedNote struct {
	Splits  []int    `json:"splits"` // as the run that saved them numbered them
	Origins []origin `json:"origins,omitempty"`
	Basis   uint64   `json:"basis,string,omitempty"`
	Metrics metrics  `json:"tally"`
}

// resumption finds which of a map stage's checkpoint files are still right.
type resumption struct {
	*mapping
	isTraced bool
	byKey    map[uint64]int // today's splits, on rank 0
	done     []bool         // on rank 0
	moved    map[uint64]int // by key, the saved splits that now have another number
}

func (c withCheckpoint) resumeSplits(m *mapping) (resumed result, done []bool, err error) {
	if err := c.confirmArguments(); err != nil {
		return resumed, nil, err
	}
	r := &resumption{mapping: m, isTraced: c.Format() > 1, moved: map[uint64]int{}}
	files, err := checkpoint.Restore(c.Session, int(m.stage), r.choose)
	if err != nil {
		return resumed, nil, err
	}
	threads := c.job.Threads()
	err = parallel.Each(c.job.ctx, threads, len(files), func(ctx context.Context, _, i int) (err error) {
		files[i].Runs, err = r.renumber(ctx, files[i].Note, files[i].Runs)
		return err
	})
	for _, file := range files {
		resumed.add(result{file.Runs, file.Note.Metrics})
	}
	return resumed, r.done, err
}

// choose is collective. Only rank 0 is given the notes.
func (r *resumption) choose(notes []mappedNote) (accepted []bool, err error) {
	j := r.job
	current := make([][]int, len(notes)) // by note, today's numbers of its splits
	for i, note := range notes {
		current[i] = r.findSplits(note)
	}
	replaced, err := r.findReplaced(notes, current)
	if err != nil {
		return nil, err
	}
	if len(notes) > 0 {
		r.done = make([]bool, r.input.Splits())
	}
	// A rank that woke after its job had ended may have saved splits twice.
	isUnwanted := func(split int) bool {
		return split < 0 || split >= len(r.done) || r.done[split] || replaced[locate(r.input, split).file()]
	}
	accepted = make([]bool, len(notes))
	for i, note := range notes {
		if current[i] == nil || slices.ContainsFunc(current[i], isUnwanted) {
			continue
		}
		accepted[i] = true
		for k, split := range current[i] {
			r.done[split] = true
			if split != note.Splits[k] {
				r.moved[note.Origins[k].Key] = split
			}
		}
	}
	r.announce(notes, accepted)
	r.moved, err = cluster.BroadcastValue(j.ctx, j.comm, r.moved)
	return accepted, err
}

// findSplits returns nil if the note's work is out of date.
func (r *resumption) findSplits(note mappedNote) (splits []int) {
	if note.Metrics.MayMend {
		return nil
	}
	if !r.isTraced {
		return note.Splits
	}
	if !r.hasBasis(note) || len(note.Origins) != len(note.Splits) {
		return nil
	}
	if r.byKey == nil {
		r.byKey = map[uint64]int{}
		for split := range r.input.Splits() {
			r.byKey[r.job.originOf(r.input, split).Key] = split
		}
	}
	for _, saved := range note.Origins {
		split, found := r.byKey[saved.Key]
		if !found {
			return nil
		}
		splits = append(splits, split)
	}
	return splits
}

// findReplaced returns, on rank 0, the files that have the name, size and time of
// a saved one but other bytes. The ranks read only those that may be copies.
func (r *resumption) findReplaced(notes []mappedNote, current [][]int) (map[[2]int]bool, error) {
	j := r.job
	doubted := map[int]uint64{} // the saved content, by split
	for i := 0; i < len(notes) && r.isTraced; i++ {
		for k, split := range current[i] {
			if saved := notes[i].Origins[k]; saved.Stamp != j.originOf(r.input, split).Stamp {
				doubted[split] = saved.Content
			}
		}
	}
	doubted, err := cluster.BroadcastValue(j.ctx, j.comm, doubted)
	if err != nil || len(doubted) == 0 {
		return nil, err
	}
	listers := j.lister().Ranks()
	mine := slices.DeleteFunc(slices.Collect(maps.Keys(doubted)), func(split int) bool {
		if home := r.input.Home(split); home >= 0 {
			return listers[home] != j.comm.Rank()
		}
		return split%j.comm.Size() != j.comm.Rank()
	})
	err = parallel.Each(j.ctx, j.Threads(), len(mine), func(_ context.Context, _, i int) error {
		if content := locate(r.input, mine[i]).content(nil); content != 0 && content == doubted[mine[i]] {
			mine[i] = -1
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	byRank, err := cluster.GatherValues(j.ctx, j.comm, slices.DeleteFunc(mine, func(split int) bool { return split < 0 }))
	differing, replaced := slices.Concat(byRank...), map[[2]int]bool{}
	for _, split := range differing {
		replaced[locate(r.input, split).file()] = true
	}
	if len(differing) > 0 {
		first := locate(r.input, slices.Min(differing))
		j.Log().Info().Msgf("the split that starts in %s has other bytes than were saved, under the same names, "+
			"sizes and times (%d in all)", first.plan.File(first.plan.FirstFile(first.split)).Path, len(differing))
	}
	return replaced, err
}

func (r *resumption) announce(notes []mappedNote, accepted []bool) {
	j := r.job
	var kept, lost int64
	hasOtherBasis := false
	for i, note := range notes {
		if accepted[i] {
			kept += note.Metrics.InputBytes
		} else {
			lost += note.Metrics.InputBytes
			hasOtherBasis = hasOtherBasis || r.isTraced && !r.hasBasis(note)
		}
	}
	j.comm.AddProgress(kept)
	j.report.ResumedBytes += kept
	if slices.Contains(accepted, true) {
		j.Log().Info().Msgf("resuming stage %d from the checkpoint, which holds the work on %v of input",
			r.stage, memory.Size(kept))
	}
	if hasOtherBasis {
		j.Log().Info().Msgf("stage %d is done again, since it depends on the output's format "+
			"or on a result of the whole input, which has changed", r.stage)
	} else if lost > 0 {
		j.Log().Info().Msgf("stage %d does the saved work on %v of input again", r.stage, memory.Size(lost))
	}
}

// renumber puts today's numbers of splits into the places of saved records. The
// splits have kept their order, so the runs stay sorted.
func (r *resumption) renumber(
	ctx context.Context, note mappedNote, saved sortpartition.Runs,
) (sortpartition.Runs, error) {
	moved := map[uint64]uint64{}
	for k, from := range note.Origins {
		if split, has := r.moved[from.Key]; has {
			moved[uint64(note.Splits[k])] = uint64(split)
		}
	}
	if len(moved) == 0 || r.order.Combine != nil {
		return saved, nil
	}
	for i := range saved {
		merger, writer := sortpartition.NewMerger(ctx, saved[i:i+1], nil), runs.NewWriter(r.job.store)
		var key []byte
		for merger.Next() {
			place := binary.BigEndian.Uint64(merger.Key[len(merger.Key)-placeSize:])
			if split, has := moved[place>>sequenceBits]; has {
				place = split<<sequenceBits | place&(1<<sequenceBits-1)
			}
			key = binary.BigEndian.AppendUint64(append(key[:0], r.order.key(merger.Key)...), place)
			writer.Add(key, merger.Value)
		}
		merger.Close()
		run, err := writer.Finish()
		if err = cmp.Or(merger.Err(), err); err != nil {
			return nil, err
		}
		saved[i] = run
	}
	return saved, nil
}
