package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input/source"
)

// filesPerMeasurer is the fewest files that are worth a message to another rank.
const filesPerMeasurer = 1000

// measureTogether is source.Measure for rank 0's paths, shared among the ranks,
// since each answer of a parallel file system takes a round trip. It is
// collective; the other ranks pass and get nothing.
func (j *Job) measureTogether(ctx context.Context, paths []string) ([]source.Status, error) {
	measurers, err := cluster.BroadcastValue(ctx, j.comm, min(len(paths)/filesPerMeasurer, j.comm.Size()))
	if err != nil {
		return nil, err
	}
	if measurers <= 1 {
		return source.Measure(ctx, paths)
	}
	own, err := j.sharePaths(ctx, paths, measurers)
	if err != nil {
		return nil, err
	}
	statuses, err := source.Measure(ctx, own)
	if err != nil {
		return nil, err
	}
	byRank, err := cluster.GatherValues(ctx, j.comm, statuses)
	return slices.Concat(byRank...), err
}

// sharePaths deals rank 0's paths to the first ranks in order, and returns this rank's.
func (j *Job) sharePaths(ctx context.Context, paths []string, measurers int) ([]string, error) {
	const separator = "\x00" // no path holds it
	if j.comm.Rank() >= measurers {
		return nil, nil
	}
	if j.comm.Rank() > 0 {
		joined, _, err := j.comm.Receive(ctx, 0, cluster.TagListing, nil)
		return strings.Split(string(joined), separator), err
	}
	share := func(rank int) []string { return paths[len(paths)*rank/measurers : len(paths)*(rank+1)/measurers] }
	for rank := 1; rank < measurers; rank++ {
		if err := j.comm.Send(ctx, rank, cluster.TagListing, []byte(strings.Join(share(rank), separator))); err != nil {
			return nil, err
		}
	}
	return share(0), nil
}
