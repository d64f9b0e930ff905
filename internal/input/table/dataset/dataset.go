// Package dataset makes one table of a job's input files, whose splits any rank
// and thread can read. It learns each file's columns and, where a file is cut
// into pieces, where its rows start.
package dataset

import (
	"context"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/table"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// Rank is what one rank brings to the collective calls.
type Rank struct {
	Comm    *cluster.Comm
	Threads int
	Budget  *memory.Budget
}

// Dataset is a table in one or more files.
type Dataset struct {
	// Columns are those of the first file, then any new ones of the others.
	Columns table.Columns
	// Types hold the cells of each column in all files. They are Untyped unless
	// Options.Types is set.
	Types []celltype.Type
	// Needed has the index of each column in Options.Need.
	Needed   []int
	Warnings []string

	rank    Rank
	hosts   [][]int
	plan    *source.Plan
	options table.Options
	files   map[place]*file
	cuts    map[place]table.Cut
}

// place names a file, an archive's member (by its number) or a piece (by its start).
type place struct {
	File   int
	Within int64
}

func fileOf(part *source.Part) place  { return place{part.Piece.File, part.Place.Member} }
func pieceOf(part *source.Part) place { return place{part.Piece.File, part.Piece.Start} }

// Open is collective. Streams in the plan must be spooled.
func Open(ctx context.Context, rank Rank, plan *source.Plan, options table.Options) (*Dataset, error) {
	d := &Dataset{rank: rank, hosts: ranksByHost(rank.Comm), plan: plan, options: options, files: map[place]*file{}, cuts: map[place]table.Cut{}}
	files, err := gather(ctx, d, 0, len(plan.Batches), d.describeSplit)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		d.files[f.Place] = f
	}
	if err := d.survey(ctx, files); err != nil {
		return nil, err
	}
	if err := d.matchColumns(files); err != nil {
		return nil, err
	}
	return d, nil
}

// gather calls work for each split from first up to end, on one of the ranks
// that can read it, and returns on all ranks the results in the order of the splits.
func gather[T any](ctx context.Context, d *Dataset, first, end int, work func(*source.Reader, int) ([]T, error)) ([]T, error) {
	var mine []int
	for split := first; split < end; split++ {
		if d.owner(split) == d.rank.Comm.Rank() {
			mine = append(mine, split)
		}
	}
	readers := make([]*source.Reader, min(d.rank.Threads, len(mine)))
	for i := range readers {
		readers[i] = source.NewReader(d.plan, d.rank.Budget, nil)
		defer readers[i].Close()
	}
	results := make([][]T, len(mine))
	err := parallel.Each(ctx, d.rank.Threads, len(mine), func(_ context.Context, thread, i int) (err error) {
		results[i], err = work(readers[thread], mine[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	byRank := [][][]T{results}
	if d.rank.Comm.Size() > 1 {
		if byRank, err = cluster.AllGatherValues(ctx, d.rank.Comm, results); err != nil {
			return nil, err
		}
	}
	var all []T
	for split := first; split < end; split++ {
		rest := &byRank[d.owner(split)]
		all, *rest = append(all, (*rest)[0]...), (*rest)[1:]
	}
	return all, nil
}

// owner returns the rank that looks at a split before the job maps it.
func (d *Dataset) owner(split int) int {
	home := d.plan.Home(split)
	switch {
	case d.plan.Stream(split):
		return d.hosts[max(home, 0)][0]
	case home >= 0:
		return d.hosts[home][split%len(d.hosts[home])]
	}
	return split % d.rank.Comm.Size()
}

// ranksByHost numbers the hosts as Plan.Home does: by their lowest ranks.
func ranksByHost(comm *cluster.Comm) (hosts [][]int) {
	hostOf := map[int]int{}
	for rank, leader := range comm.Leaders() {
		if rank == leader {
			hostOf[leader], hosts = len(hosts), append(hosts, nil)
		}
		hosts[hostOf[leader]] = append(hosts[hostOf[leader]], rank)
	}
	return hosts
}

// Bytes returns the stored size of the table.
func (d *Dataset) Bytes() int64 { return d.plan.Bytes() }
