package shuffle

import (
	"bytes"
	"context"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/sortpartition"
)

// Fixup makes each key that straddles a cut whole on the lowest rank that holds
// it. The others combine their part of it and send that. Every rank knows the
// cuts, so each knows whom to expect. Fixup takes over the runs.
func Fixup(ctx context.Context, comm *cluster.Comm, store *sortpartition.Store, runs []sortpartition.Run, cuts []sortpartition.Cut, combine sortpartition.Combine) (_ []sortpartition.Run, err error) {
	rank := comm.Rank()
	if holdsTail(cuts, rank) {
		var part sortpartition.Run
		if part, runs, err = takeFirstKey(ctx, store, runs, cuts[rank].Key, combine); err != nil {
			return nil, err
		}
		message, err := part.AppendFrames(nil, false)
		if err != nil {
			return nil, err
		}
		sortpartition.Release(part)
		if err := comm.Send(ctx, owner(cuts, rank), cluster.TagFixup, message); err != nil {
			return nil, err
		}
	}
	var tails []sortpartition.Run
	for other := rank + 1; cuts[other].Straddled > 0 && owner(cuts, other) == rank; other++ {
		if !holdsTail(cuts, other) {
			continue
		}
		message, _, err := comm.Receive(ctx, other, cluster.TagFixup, nil)
		if err != nil {
			return nil, err
		}
		part, err := store.ReadFrames(message)
		if err != nil {
			return nil, err
		}
		tails = append(tails, part)
	}
	if len(tails) > 0 {
		runs = append(runs, sortpartition.Concat(tails...))
	}
	return runs, nil
}

// BoundaryKeys returns the keys that straddle a cut, in order.
func BoundaryKeys(cuts []sortpartition.Cut) (keys [][]byte) {
	for _, cut := range cuts {
		if cut.Straddled > 0 && (len(keys) == 0 || !bytes.Equal(keys[len(keys)-1], cut.Key)) {
			keys = append(keys, cut.Key)
		}
	}
	return keys
}

// holdsTail reports whether the rank's slice starts with a key that a lower rank
// holds too.
func holdsTail(cuts []sortpartition.Cut, rank int) bool {
	return cuts[rank].Straddled > 0 && cuts[rank].Position < cuts[rank+1].Position
}

// owner returns the rank that has the first record of the key at a rank's cut.
func owner(cuts []sortpartition.Cut, rank int) int {
	first := cuts[rank].Position - cuts[rank].Straddled
	for cuts[rank].Position > first {
		rank--
	}
	return rank
}

// takeFirstKey cuts the records of key off the front of runs, and combines them.
func takeFirstKey(ctx context.Context, store *sortpartition.Store, runs []sortpartition.Run, key []byte, combine sortpartition.Combine) (part sortpartition.Run, rest []sortpartition.Run, err error) {
	var heads []sortpartition.Run
	for _, run := range runs {
		end, err := run.CountBefore(sortpartition.AfterKey(key))
		if err != nil {
			return part, nil, err
		}
		halves, err := run.Between(0, end[0], run.Len())
		if err != nil {
			return part, nil, err
		}
		if heads = append(heads, halves[0]); halves[1].Len() > 0 {
			rest = append(rest, halves[1])
		}
	}
	sortpartition.Release(runs...)
	part, err = store.Merge(ctx, []sortpartition.Run{sortpartition.Concat(heads...)}, combine)
	return part, rest, err
}
