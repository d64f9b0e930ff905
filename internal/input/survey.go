package input

import (
	"context"
	"reflect"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Rank is what one rank brings to the collective calls.
type Rank struct {
	Comm    *cluster.Comm
	Threads int
	Budget  *memory.Budget
}

// survey is the look that all ranks take together at a plan's files before they read them.
type survey struct {
	rank    Rank
	plan    *Plan
	sniffer *sniffer
	files   map[place]*file
}

// Survey finds where the records start in the cut files that do not show it. It is collective.
func (p *Plan) Survey(ctx context.Context, rank Rank) error {
	s := &survey{rank: rank, plan: p, sniffer: p.Options.documents()}
	if !p.NeedsSurvey {
		return nil
	}
	startsCutFile := func(piece source.Piece) bool { return piece.Start == 0 && piece.End < p.File(piece.File).Size }
	_, err := s.run(ctx, startsCutFile)
	p.surveyed = s.files
	return err
}

// run describes the files that start in the wanted pieces, and scans the pieces of
// those that need it. It returns the files in input order.
func (s *survey) run(ctx context.Context, isWanted func(source.Piece) bool) ([]*file, error) {
	files, err := gatherParts(ctx, s, isWanted, describe)
	if err != nil {
		return nil, err
	}
	s.files = map[place]*file{}
	toScan := map[int]*file{}
	for _, f := range files {
		s.files[f.Place] = f
		if f.Like != nil {
			f.Layout = s.files[*f.Like].Layout
		}
		if f.IsSurveyed {
			toScan[f.Place.File] = f
		}
	}
	if len(toScan) == 0 {
		return files, nil
	}
	pieces, err := gatherParts(ctx, s, func(piece source.Piece) bool { return toScan[piece.File] != nil }, scan)
	if err != nil {
		return nil, err
	}
	for len(pieces) > 0 {
		pieces = toScan[pieces[0].Piece.File].settle(pieces)
	}
	return files, nil
}

func describe(r *fileReader, f *format.Format, in *format.Input) ([]*file, error) {
	isSurveyed := in.Sharing == format.Surveyed && !in.Last
	if !in.First || !r.IsTable && !isSurveyed {
		return nil, nil
	}
	in.Widen()
	reader := r.readerOf(f)
	layout, err := reader.Open(in)
	if err != nil {
		return nil, err
	}
	reader.Close()
	found := &file{
		Place: placeOf(in.Part), Name: in.Name, Format: slices.Index(formats, f),
		Layout: layout, IsSurveyed: isSurveyed && layout != nil, Path: r.path,
	}
	switch last := r.described; {
	case found.IsSurveyed: // its layout may yet grow
	case last != nil && reflect.DeepEqual(last.Layout, layout):
		found.Layout, found.Like = nil, &last.Place
	default:
		r.described = found
	}
	return []*file{found}, nil
}

// scanned is what a format found in one piece.
type scanned struct {
	Piece  source.Piece
	Survey format.Survey
}

func scan(_ *fileReader, f *format.Format, in *format.Input) ([]scanned, error) {
	found, err := f.Survey(in)
	return []scanned{{in.Piece, found}}, err
}

// settle puts together the first pieces, which are the file's, and returns the rest.
func (f *file) settle(pieces []scanned) []scanned {
	var surveys []format.Survey
	for i := 0; i < len(pieces) && pieces[i].Piece.File == f.Place.File; i++ {
		surveys = append(surveys, pieces[i].Survey)
	}
	f.cuts = map[int64]format.Cut{}
	for i, cut := range formats[f.Format].Settle(f.Layout, surveys) {
		f.cuts[pieces[i].Piece.Start] = cut
	}
	return pieces[len(surveys):]
}

// gatherParts gathers what work finds in the wanted pieces, without the repeats of --copies.
func gatherParts[T any](ctx context.Context, s *survey, isWanted func(source.Piece) bool,
	work func(*fileReader, *format.Format, *format.Input) ([]T, error),
) ([]T, error) {
	return gather(ctx, s, 0, len(s.plan.Extents), func(r *fileReader, split int) (all []T, err error) {
		pieces := s.plan.Pieces(split)[:s.plan.Extents[split].Count]
		pieces = slices.DeleteFunc(pieces, func(piece source.Piece) bool { return !isWanted(piece) })
		err = r.visit(pieces, func(f *format.Format, in *format.Input) error {
			found, err := work(r, f, in)
			all = append(all, found...)
			return err
		})
		return all, err
	})
}

// gather calls work for each split from first up to end, on one of the ranks
// that can read it, and returns on all ranks the results in the order of the splits.
func gather[T any](ctx context.Context, s *survey, first, end int,
	work func(*fileReader, int) ([]T, error),
) ([]T, error) {
	hosts := ranksByHost(s.rank.Comm)
	var mine []int
	for split := first; split < end; split++ {
		if s.owner(hosts, split) == s.rank.Comm.Rank() {
			mine = append(mine, split)
		}
	}
	readers := make([]*fileReader, min(s.rank.Threads, len(mine)))
	for i := range readers {
		readers[i] = s.newReader(memory.ForThread(s.rank.Budget, s.rank.Budget.Limit()), nil)
		defer readers[i].parts.Close()
	}
	results := make([][]T, len(mine))
	err := parallel.Each(ctx, s.rank.Threads, len(mine), func(_ context.Context, thread, i int) (err error) {
		results[i], err = work(readers[thread], mine[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	byRank := [][][]T{results}
	if s.rank.Comm.Size() > 1 {
		if byRank, err = cluster.AllGatherValues(ctx, s.rank.Comm, results); err != nil {
			return nil, err
		}
	}
	var all []T
	for split := first; split < end; split++ {
		rest := &byRank[s.owner(hosts, split)]
		all, *rest = append(all, (*rest)[0]...), (*rest)[1:]
	}
	return all, nil
}

// owner returns the rank that looks at a split before the job maps it.
func (s *survey) owner(hosts [][]int, split int) int {
	home := s.plan.Home(split)
	switch {
	case s.plan.Stream(split):
		return hosts[max(home, 0)][0]
	case home >= 0:
		return hosts[home][split%len(hosts[home])]
	}
	return split % s.rank.Comm.Size()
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
