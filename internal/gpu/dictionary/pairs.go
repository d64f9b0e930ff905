package dictionary

import (
	"cmp"
	"math/bits"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// Pairing says which words of a context make a pair, and what they are called.
type Pairing struct {
	// Weights has one for each distance from 1, and their sum has 32 bits.
	Weights []uint32
	// Ordered counts a pair only as (earlier, later).
	Ordered bool
	// ID gives a word a number below IDs. All workers call it at once.
	ID  func(word []byte) uint32
	IDs int
}

// Cell is the sum of the weights of one pair. It mirrors PairCell in kernels/pairs.cuh.
type Cell struct {
	Left, Right uint32
	Sum         uint64
}

// Marginal is the sum of the weights of the pairs in which a word is the earlier one, and the later.
type Marginal struct{ AsEarlier, AsLater uint64 }

// These mirror kernels/pairs.cuh.
const cellBytes, marginalBytes, groupSize = 16, 16, 16

// takeIDs replaces the ranks by ids. The text is then of no other use.
func (t *Text) takeIDs(p Pairing) error {
	ids, err := t.number(p.ID)
	defer t.main.Free(ids)
	if err == nil {
		t.main.each("renumber", t.places, t.ranks, uint64(t.places), ids)
	}
	return err
}

// Pairs gives add the cells, by left id and then by right. After each stretch of them it calls
// end, while no worker runs. The workers take one stretch while the device sorts the next.
func (t *Text) Pairs(p Pairing, add func(worker int, cells []Cell), end func() error) error {
	if err := t.takeIDs(p); err != nil {
		return err
	}
	s, width := t.main, len(p.Weights)
	if !p.Ordered {
		width *= 2
	}
	var weightOf address
	if slices.Max(p.Weights) > 1 {
		weightOf = s.put(cuda.Bytes(p.Weights))
	}
	var taking errgroup.Group
	var cells, taken vector
	c := choice{items: width, itemBytes: 3 * cellBytes}
	err := t.eachSlice(slice{places: t.places, high: p.IDs}, c, func(part slice, chosen int) error {
		count := t.sumPairs(p, part, c, chosen*width, weightOf, &cells)
		if err := cmp.Or(s.Wait(), taking.Wait()); err != nil {
			return err
		}
		cells, taken = taken, cells
		from := taken.start
		taking.Go(func() error {
			return cmp.Or(t.dictionary.fetch(from, count, cellBytes, func(worker, _ int, data []byte) {
				add(worker, cuda.View[Cell](data))
			}), end())
		})
		return nil
	})
	err = cmp.Or(taking.Wait(), err)
	s.Free(weightOf, cells.start, taken.start)
	return err
}

// sumPairs sorts so many keys of a slice, and returns how many cells it made of them.
func (t *Text) sumPairs(p Pairing, of slice, c choice, keyCount int, weightOf address, cells *vector) int {
	s, idBits := t.sorter, bits.Len(uint(p.IDs))
	places, weights := s.spareValues, s.values*flag(weightOf != 0)
	t.listChosen(of, c, places)
	s.each("keysOfPairs", keyCount, of.in(t.ranks), uint64(of.first), places, uint64(keyCount), uint64(c.items),
		uint64(len(p.Weights)), uint64(of.low), uint64(idBits), weightOf, s.keys, weights)
	weights = s.sort(weights, keyCount, 0, idBits+bits.Len(uint(of.high-of.low-1)))

	keys, sizes, groups := s.keys, s.spareKeys, cuda.DivideUp(keyCount, groupSize)
	s.each("measureCells", groups, keys, uint64(keyCount), sizes)
	count := s.total(sizes, groups)
	cells.reserve(s, (count+1)*cellBytes)
	s.Zero(cells.start, (count+1)*cellBytes)
	s.each("sumCells", groups, keys, weights, uint64(keyCount), sizes, uint64(of.low), uint64(idBits), cells.start)
	return count
}

// Marginals gives add the sums of each id, and calls end whenever their order begins again.
func (t *Text) Marginals(p Pairing, add func(worker int, first uint32, sums []Marginal), end func() error) error {
	if err := t.takeIDs(p); err != nil || p.IDs == 0 {
		return err
	}
	s := t.main
	weightOf, sums := s.put(cuda.Bytes(p.Weights)), s.Allocate(p.IDs*marginalBytes)
	defer s.Free(weightOf, sums)
	return t.eachStretch(func(of slice) error {
		s.Zero(sums, p.IDs*marginalBytes)
		s.each("sumMarginals", of.places, of.in(t.ranks), uint64(of.first), uint64(of.places), uint64(len(p.Weights)),
			weightOf, sums)
		if err := s.Wait(); err != nil {
			return err
		}
		return cmp.Or(t.dictionary.fetch(sums, p.IDs, marginalBytes, func(worker, first int, data []byte) {
			add(worker, uint32(first), cuda.View[Marginal](data))
		}), end())
	})
}
