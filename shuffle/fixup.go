package shuffle

import (
	"context"
	"sort"

	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// Fixup makes each key that straddles a cut whole on the lowest rank that holds
// it. The others combine their part of it and send that. Every rank knows the
// cuts, so each knows whom to expect. Fixup takes over the runs.
//
// Say that the cuts left the key m on three ranks:
//
//	          rank 0     rank 1   rank 2
//	before    a=1 m=1    m=2      m=1 z=1
//	after     a=1 m=4             z=1
func Fixup(
	ctx context.Context, comm Transport, store *sortpartition.Store,
	own sortpartition.Runs, cuts []sortpartition.Cut, combine sortpartition.Combine,
) (_ sortpartition.Runs, err error) {
	rank := comm.Rank()
	if holdsTail(cuts, rank) {
		var part sortpartition.Run
		if part, own, err = takeFirstKey(ctx, store, own, cuts[rank].Key, combine); err != nil {
			return nil, err
		}
		frames, err := runs.AppendFrames(nil, part, runs.FrontCoded)
		if err != nil {
			return nil, err
		}
		part.Release()
		if err := comm.Send(ctx, owner(cuts, rank), frames); err != nil {
			return nil, err
		}
	}
	var tails sortpartition.Runs
	for other := rank + 1; cuts[other].Straddled > 0 && owner(cuts, other) == rank; other++ {
		if !holdsTail(cuts, other) {
			continue
		}
		frames, _, err := comm.Receive(ctx, other, nil)
		if err != nil {
			return nil, err
		}
		part, err := runs.ReadFrames(store, frames)
		if err != nil {
			return nil, err
		}
		tails = append(tails, part)
	}
	if len(tails) > 0 {
		own = append(own, runs.Concat(tails...))
	}
	return own, nil
}

// holdsTail reports whether the rank's slice starts with a key that a lower rank
// holds too.
func holdsTail(cuts []sortpartition.Cut, rank int) bool {
	return cuts[rank].Straddled > 0 && cuts[rank].Position < cuts[rank+1].Position
}

// owner returns the rank that has the first record of the key at a rank's cut.
func owner(cuts []sortpartition.Cut, rank int) int {
	first := cuts[rank].Position - cuts[rank].Straddled
	return sort.Search(rank, func(lower int) bool { return cuts[lower+1].Position > first })
}

// takeFirstKey cuts the records of key off the front of runs, and combines them.
func takeFirstKey(
	ctx context.Context, store *sortpartition.Store, own sortpartition.Runs, key []byte, combine sortpartition.Combine,
) (part sortpartition.Run, rest sortpartition.Runs, err error) {
	var heads sortpartition.Runs
	for _, run := range own {
		end, err := runs.Positions(run, runs.InRecords, runs.AfterKey(key))
		if err != nil {
			return part, nil, err
		}
		halves, err := runs.Between(run, 0, end[0], run.Len())
		if err != nil {
			return part, nil, err
		}
		heads = append(heads, halves[0])
		if halves[1].Len() > 0 {
			rest = append(rest, halves[1])
		}
	}
	own.Release()
	part, err = runs.Merge(ctx, store, sortpartition.Runs{runs.Concat(heads...)}, combine)
	return part, rest, err
}
