// Package dataset makes one table of a job's input files, whose splits any rank
// and thread can read. It learns each file's columns and, where a file is cut
// into pieces, where its rows start.
package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/fault"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/memory"
	"github.com/rankfold/rankfold/internal/parallel"
	"github.com/rankfold/rankfold/internal/table"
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

// matchColumns lines up the columns of all files by name.
func (d *Dataset) matchColumns(files []*file) error {
	filled := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return len(f.Layout.Columns) == 0 })
	if len(filled) == 0 {
		if len(files) == 1 {
			return fmt.Errorf("%s is empty: it has no header and no rows", files[0].Name)
		}
		return fmt.Errorf("the input holds no table: its %d files have no header and no rows", len(files))
	}
	for _, f := range filled {
		for i, known := range f.Layout.Columns.Match(d.Columns) {
			if known < 0 {
				d.Columns = append(d.Columns, f.Layout.Columns[i])
			}
		}
	}
	if err := d.findNeeded(filled[0]); err != nil {
		return err
	}
	for _, f := range filled {
		if err := d.arrange(f); err != nil {
			return err
		}
	}
	const mostWarnings = 3
	if more := len(d.Warnings) - mostWarnings; more > 1 {
		d.Warnings = append(d.Warnings[:mostWarnings], fmt.Sprintf("and %d more warnings about headers", more))
	}
	return nil
}

func (d *Dataset) findNeeded(first *file) error {
	for _, name := range d.options.Need {
		column, err := d.Columns.Find(name)
		if err != nil {
			return first.explain(err)
		}
		d.Needed = append(d.Needed, column)
	}
	return nil
}

// arrange finds the table's columns in a file.
func (d *Dataset) arrange(f *file) error {
	own := f.Layout.Columns
	order := d.Columns.Match(own)
	for _, column := range d.Needed {
		// JSON leaves out fields that have no value.
		if order[column] < 0 && f.Format != jsonLines {
			return f.explain(fault.Usagef("there is no column %q; the columns are %s", d.Columns[column], own))
		}
	}
	if missing := slices.Index(order, -1); missing >= 0 && !d.options.Only && f.Format != jsonLines {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s has no column %q, so its rows are empty there", f.Name, d.Columns[missing]))
	}
	if f.Layout.Doubt != "" {
		d.Warnings = append(d.Warnings, f.Layout.Doubt)
	}
	for column, at := range order {
		if at != column {
			f.order = order
		}
		if at >= 0 && (!d.options.Only || slices.Contains(d.Needed, column)) {
			f.selected = append(f.selected, at)
		}
	}
	return nil
}

// Bytes returns the stored size of the table.
func (d *Dataset) Bytes() int64 { return d.plan.Bytes() }

// FirstCells returns the first count cells of a column that are filled once
// trimmed. It is collective, and passes over bad rows.
func (d *Dataset) FirstCells(ctx context.Context, column, count int) ([]string, error) {
	var cells []string
	for first, step := 0, 1; first < len(d.plan.Batches) && len(cells) < count; first, step = first+step, min(2*step, 64) {
		more, err := gather(ctx, d, first, min(first+step, len(d.plan.Batches)), func(parts *source.Reader, split int) (found []string, err error) {
			reader := Reader{dataset: d, parts: parts, skipped: func(error) {}}
			err = reader.Read(split, func(row *table.Row) error {
				if cell := row.Trimmed(column); len(cell) > 0 {
					found = append(found, string(cell[:min(len(cell), longestSample)]))
				}
				if len(cells)+len(found) == count {
					return errEnough
				}
				return nil
			})
			if errors.Is(err, errEnough) {
				err = nil
			}
			return found, err
		})
		if err != nil {
			return nil, err
		}
		cells = append(cells, more...)
	}
	return cells[:min(len(cells), count)], nil
}

// longestSample bounds the memory of FirstCells. No number or time is longer.
const longestSample = 4 << 10

var errEnough = errors.New("enough cells")
