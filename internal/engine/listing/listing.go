// Package listing has the ranks of a job find its input files together.
package listing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rs/zerolog"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/list"
)

// Lister is one rank's part in listing.
type Lister struct {
	Comm *cluster.Comm
	Log  *zerolog.Logger
	// Local makes each host list the inputs as its own shard.
	Local bool
	// Sizes, if there are any for each rank that lists, are those of the splits.
	Sizes []input.Sizes
	// Check sees what this rank has listed, on the host where the files are.
	Check func(*input.Plan) error
}

// Ranks returns the ranks that list. A split's home is an index into them.
func (l Lister) Ranks() []int {
	if !l.Local {
		return []int{0}
	}
	return slices.Compact(slices.Sorted(slices.Values(l.Comm.Leaders())))
}

// List returns, on rank 0, the plan of all the inputs. Every rank must call it.
func (l Lister) List(ctx context.Context, arguments []string, options input.Options) (*input.Plan, error) {
	plan, err := l.listShard(ctx, arguments, options)
	if err == nil && len(l.Ranks()) > 1 {
		plan, err = l.joinShards(ctx, plan)
	}
	if err == nil && l.Comm.Rank() == 0 {
		for _, warning := range plan.Warnings {
			l.Log.Warn().Msg(warning)
		}
	}
	return plan, err
}

func (l Lister) listShard(ctx context.Context, arguments []string, options input.Options) (*input.Plan, error) {
	measure := l.measureTogether
	if l.Local {
		measure = list.Measure
	}
	if !slices.Contains(l.Ranks(), l.Comm.Rank()) {
		_, err := measure(ctx, list.Files{})
		return &input.Plan{}, err
	}
	if len(l.Sizes) == len(l.Ranks()) {
		options.Sizes = l.Sizes[slices.Index(l.Ranks(), l.Comm.Rank())]
	}
	empty := &input.Plan{Options: options}
	empty.Sizes = []input.Sizes{{}}
	if options.Reference != "" && l.Comm.Rank() != 0 {
		return empty, nil
	}
	plan, err := input.ListWith(ctx, arguments, options, measure)
	if errors.Is(err, list.ErrNoInput) && len(l.Ranks()) > 1 && options.Reference == "" {
		return empty, nil // other hosts may have some
	}
	if err != nil {
		return nil, err
	}
	return plan, l.Check(plan)
}

// filesPerMeasurer is the fewest files that are worth a message to another rank.
const filesPerMeasurer = 1000

// measureTogether is list.Measure for rank 0's files, shared among the ranks,
// since each answer of a parallel file system takes a round trip. The other ranks
// pass and get nothing.
func (l Lister) measureTogether(ctx context.Context, files list.Files) (list.Files, error) {
	measurers, err := cluster.BroadcastValue(ctx, l.Comm, min(files.Count/filesPerMeasurer, l.Comm.Size()))
	if err != nil {
		return files, err
	}
	if measurers <= 1 {
		return list.Measure(ctx, files)
	}
	share, err := l.scatter(ctx, files, measurers)
	if err == nil {
		share, err = list.Measure(ctx, share)
	}
	if err != nil {
		return files, err
	}
	shares, err := cluster.GatherValues(ctx, l.Comm, share)
	return list.Concat(shares...), err
}

// scatter gives each of the first ranks a share of rank 0's files.
func (l Lister) scatter(ctx context.Context, files list.Files, ranks int) (share list.Files, err error) {
	if l.Comm.Rank() >= ranks {
		return share, nil
	}
	if l.Comm.Rank() > 0 {
		data, _, err := l.Comm.Receive(ctx, 0, cluster.TagListing, nil)
		if err == nil {
			err = share.UnmarshalBinary(data)
		}
		return share, err
	}
	for rank := 1; rank < ranks && err == nil; rank++ {
		data, _ := files.Share(rank, ranks).MarshalBinary() // it never fails
		err = l.Comm.Send(ctx, rank, cluster.TagListing, data)
	}
	return files.Share(0, ranks), err
}

// joinShards returns, on rank 0, one plan of what each host listed.
func (l Lister) joinShards(ctx context.Context, own *input.Plan) (*input.Plan, error) {
	byRank, err := cluster.GatherValues(ctx, l.Comm, own)
	if err != nil || l.Comm.Rank() != 0 {
		return own, err
	}
	var shards []*input.Plan
	for _, rank := range l.Ranks() {
		shards = append(shards, byRank[rank])
	}
	l.warnOfCopies(byRank)
	joined := input.Join(shards)
	if joined.FileCount() == 0 {
		return nil, errors.New("no host has any input files; check the paths on each host")
	}
	return joined, nil
}

func (l Lister) warnOfCopies(byRank []*input.Plan) {
	hostWith := map[uint64]string{} // by the hash of its files' names and sizes
	for _, rank := range l.Ranks() {
		hash, host := xxh3.New(), l.Comm.Hosts()[rank]
		for _, file := range byRank[rank].Files() {
			_, _ = fmt.Fprintln(hash, file.Path, file.Size)
		}
		if other, seen := hostWith[hash.Sum64()]; seen && byRank[rank].Bytes() > 0 {
			l.Log.Warn().Msgf("hosts %s and %s have inputs with the same names and sizes; if those are copies, "+
				"each is counted once for every host: drop --local-inputs", other, host)
			return
		}
		hostWith[hash.Sum64()] = host
	}
}
