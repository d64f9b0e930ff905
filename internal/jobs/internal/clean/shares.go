package clean

import (
	"iter"
	"slices"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/source"
)

// share is what one thread copies at a time: a split of small files, or all the splits of a big one.
type share struct {
	first, end int // splits
	rank       int
}

// files yields the pieces of each file.
func (s share) files(plan *input.Plan) iter.Seq[[]source.Piece] {
	pieces := plan.Pieces(s.first)
	if s.end == s.first+1 {
		return slices.Chunk(pieces, 1)
	}
	for split := s.first + 1; split < s.end; split++ {
		pieces = append(pieces, plan.Pieces(split)...)
	}
	return slices.Chunk(pieces, len(pieces))
}

// divide gives each rank a stretch of the files that it can both read and write, of
// about the same size as the others'. A rank's leader is the first of its host, and
// its folder is negative if it sees none.
func divide(plan *input.Plan, leaders, folders []int) (shares []share) {
	const anywhere, fileCost = -1, 64 << 10
	hosts := slices.Compact(slices.Sorted(slices.Values(leaders)))
	writers := map[int][]int{} // by Plan.Home
	for rank, folder := range folders {
		if home := slices.Index(hosts, leaders[rank]); folder >= 0 {
			writers[home], writers[anywhere] = append(writers[home], rank), append(writers[anywhere], rank)
		}
	}
	var weights []float64
	total, before := map[int]float64{}, map[int]float64{} // by Plan.Home
	for split, extent := range plan.Extents {
		weight := float64(plan.SplitBytes(split))
		if extent.Start == 0 {
			shares, weights = append(shares, share{first: split}), append(weights, 0)
			weight += float64(extent.Count * fileCost)
		}
		shares[len(shares)-1].end = split + 1
		weights[len(shares)-1] += weight
		total[extent.Home] += weight
	}
	for i, weight := range weights {
		home := plan.Home(shares[i].first)
		middle := (before[home] + weight/2) / total[home]
		shares[i].rank = writers[home][int(middle*float64(len(writers[home])))]
		before[home] += weight
	}
	return shares
}
