package dictionary

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// Sketching says which cell an n-gram has in a sketch, as package ngram does.
type Sketching struct {
	Length, Bits int
	// Hash is called by all workers at once.
	Hash func(word []byte) uint32
}

// SketchBlock is the fewest cells of a sketch. They are handed over in multiples of it.
const SketchBlock = 1 << 10

// Sketch gives add the cells of a sketch, and calls end whenever their order begins again.
func (t *Text) Sketch(how Sketching, add func(worker, first int, cells []uint32), end func() error) error {
	hashOf, err := t.number(how.Hash)
	defer t.main.Free(hashOf)
	if err != nil {
		return err
	}
	fitting := max(t.dictionary.options.DeviceBytes/sortShare/4, SketchBlock)
	count := 1 << min(how.Bits, bits.Len64(uint64(fitting))-1)
	cells := t.main.Allocate(4 * count)
	defer t.main.Free(cells)
	return t.eachStretch(func(of slice) error {
		for first := 0; first < 1<<how.Bits; first += count {
			t.fillSketch(of, filter{length: how.Length, bits: how.Bits, hashOf: hashOf}, cells, first, count)
			if err := t.main.Wait(); err != nil {
				return err
			}
			err := t.dictionary.fetch(cells, count/SketchBlock, 4*SketchBlock, func(worker, block int, data []byte) {
				add(worker, first+block*SketchBlock, cuda.View[uint32](data))
			})
			if err := cmp.Or(err, end()); err != nil {
				return err
			}
		}
		return nil
	})
}

// filter lets those places pass whose first so many words have a cell that is marked.
type filter struct {
	length, bits    int
	passing, hashOf address
}

func (t *Text) fillSketch(of slice, f filter, cells address, first, count int) {
	t.main.Zero(cells, 4*count)
	t.main.each("fillSketch", of.places, of.in(t.ranks), uint64(of.places), uint64(f.length), f.hashOf, uint64(f.bits),
		uint64(first), uint64(count), cells)
}

// prune gives g a threshold that every wanted n-gram is proved to reach, and a filter,
// which the caller frees, that keeps most others out of the sort.
func (g *gramCounter) prune(minCount uint64, top int64) {
	const placesPerCell, fewestBits, mostBits = 16, 5, 26
	if g.places > math.MaxUint32 {
		return
	}
	f := &g.choice.filter
	f.length, f.bits = g.choice.length, min(max(bits.Len(uint(g.places/placesPerCell)), fewestBits), mostBits)
	count := 1 << f.bits
	cells := g.main.Allocate(4 * count)
	defer g.main.Free(cells)
	f.passing = g.main.Allocate(count / 8)
	g.fillSketch(g.whole(), *f, cells, 0, count)
	pass := func(threshold uint64) (cellsPassing int64) {
		g.threshold = threshold
		status := g.dictionary.status
		g.main.Zero(status+markedCellsField, 8)
		g.main.each("markCells", count/32, cells, uint64(count), threshold, f.passing, status)
		return int64(g.main.read(status + markedCellsField))
	}
	for guess := uint64(1) << bits.Len(uint(g.places)); top > 0 && guess > max(minCount, 1); guess /= 2 {
		if pass(guess) >= top && g.countReaching() >= top {
			return
		}
	}
	pass(minCount)
}

// countReaching returns how many n-grams are known to reach the threshold.
func (g *gramCounter) countReaching() (reaching int64) {
	unlabelled := *g
	unlabelled.documents = documents{}
	_ = g.eachSlice(g.whole(), g.choice, func(part slice, chosen int) error { // the queue keeps a failure
		if part.places == g.places {
			reaching += int64(unlabelled.reduce(part, chosen).frequent)
		}
		return nil
	})
	return reaching
}
