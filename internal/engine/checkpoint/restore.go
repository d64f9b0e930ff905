package checkpoint

import (
	"context"
	"slices"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/sortpartition"
)

// File is a checkpoint file that this rank has read.
type File[Note any] struct {
	Note Note
	Runs sortpartition.Runs
	name string
}

// Restore reads a stage's files, each on some rank that can see it. Every rank
// calls choose, rank 0 with the notes of all that are whole, and the ranks keep
// those that rank 0 accepts. The others are removed, so their work is done again.
func Restore[Note any](s *Session, stage int, choose func([]Note) ([]bool, error)) (kept []File[Note], err error) {
	files, err := load[Note](s, stage)
	if err != nil {
		return nil, err
	}
	notes := make([]Note, len(files))
	for i := range files {
		notes[i] = files[i].Note
	}
	byRank, err := cluster.GatherValues(s.job, s.comm, notes)
	if err != nil {
		return nil, err
	}
	accepted, err := choose(slices.Concat(byRank...))
	if err != nil {
		return nil, err
	}
	var keep [][]bool // by rank, whether to keep each of its files
	for _, notes := range byRank {
		keep, accepted = append(keep, accepted[:len(notes)]), accepted[len(notes):]
	}
	if keep, err = cluster.BroadcastValue(s.job, s.comm, keep); err != nil {
		return nil, err
	}
	for i, file := range files {
		if keep[s.comm.Rank()][i] {
			kept = append(kept, file)
		} else {
			file.Runs.Release()
			s.folder.discard(file.name)
		}
	}
	return kept, nil
}

func load[Note any](s *Session, stage int) ([]File[Note], error) {
	if err := s.join(); err != nil {
		return nil, err
	}
	names, err := s.shareOfFiles(stage)
	if err != nil {
		return nil, err
	}
	files := make([]File[Note], len(names))
	err = parallel.Each(s.job, s.options.Threads, len(names), func(_ context.Context, _, i int) (err error) {
		files[i].Runs, err = s.folder.load(names[i], s.options.Store, &files[i].Note)
		if isDamaged(err) {
			s.options.Log.Warn().Msgf("the checkpoint file %s is damaged, so its work is done again", names[i])
			s.folder.discard(names[i])
			return nil
		}
		files[i].name = names[i]
		return err
	})
	return slices.DeleteFunc(files, func(file File[Note]) bool { return file.name == "" }), err
}

// join tells every rank the checkpoint's id. It comes before each stage, since a
// changed fact gives a checkpoint that holds no work a new id.
func (s *Session) join() error {
	s.inUse = true
	id, err := cluster.BroadcastValue(s.job, s.comm, s.folder.manifest.ID)
	if err != nil || id == s.folder.manifest.ID {
		return err
	}
	s.folder = &folder{path: s.options.Path, manifest: manifest{ID: id}}
	if seen, err := readManifest(s.options.Path); err == nil && seen.ID == id {
		s.keeper = 0
		return nil
	}
	s.keeper = s.comm.Leaders()[s.comm.Rank()]
	return s.folder.prepare()
}

// shareOfFiles deals each folder's files of a stage to the ranks that use it.
func (s *Session) shareOfFiles(stage int) (mine []string, err error) {
	type view struct {
		Keeper int
		Names  []string
	}
	own := view{Keeper: s.keeper}
	if s.keeper == s.comm.Rank() {
		if own.Names, err = s.folder.filesOf(stage); err != nil {
			return nil, err
		}
	}
	views, err := cluster.AllGatherValues(s.job, s.comm, own)
	if err != nil {
		return nil, err
	}
	var readers []int
	for rank, other := range views {
		if other.Keeper == s.keeper {
			readers = append(readers, rank)
		}
	}
	for i, name := range views[s.keeper].Names {
		if readers[i%len(readers)] == s.comm.Rank() {
			mine = append(mine, name)
		}
	}
	return mine, nil
}

// FirstSaved returns the first of some stages of which any host has a file, or 0.
func (s *Session) FirstSaved(stages []int) (int, error) {
	if err := s.join(); err != nil {
		return 0, err
	}
	first := len(stages) // an index into them
	for i := 0; i < first && s.keeper == s.comm.Rank(); i++ {
		names, err := s.folder.filesOf(stages[i])
		if err != nil {
			return 0, err
		}
		if len(names) > 0 {
			first = i
		}
	}
	first, err := cluster.Decide(s.job, s.comm, first, slices.Min[[]int])
	if err != nil || first == len(stages) {
		return 0, err
	}
	return stages[first], nil
}
