package count

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words/ngram"
)

// A sketch is a dataset, so that the shuffle sums it and a checkpoint holds it. A record's
// key is the number of its first cell, and its value is so many little-endian cells.
const cellsPerRecord = 1 << fewestSketchBits

// cellSize is in bytes. One is enough to tell whether a small --min-count is reached.
func (c counting) cellSize() int64 {
	if c.Top == 0 && c.MinCount <= math.MaxUint8 {
		return 1
	}
	return 4
}

func (c counting) sketch(way wayIDs, size int) *engine.Dataset {
	order := engine.Order{Combine: addNarrowCells, ByBytes: true}
	isWide := c.cellSize() > 1
	if isWide {
		order.Combine = addWideCells
	}
	if onGPU := c.sketchOnGPU(size); onGPU != nil {
		return c.job.Map(way.stage(sketchStage), c.Plan, order, onGPU)
	}
	return c.job.Map(way.stage(sketchStage), c.Plan, order, func(t *engine.Task) (engine.Mapper, error) {
		return sketchMapper{ngram.NewSketch(c.Text, t, c.Lengths.Shortest(), size, isWide), t, 1 << size}, nil
	})
}

func addNarrowCells(_, total, value []byte) []byte {
	for i, more := range value {
		total[i] += min(more, math.MaxUint8-total[i])
	}
	return total
}

func addWideCells(_, total, value []byte) []byte {
	for i := range cellsPerRecord {
		sum := wideCell(total, i)
		binary.LittleEndian.PutUint32(total[4*i:], sum+min(wideCell(value, i), math.MaxUint32-sum))
	}
	return total
}

func wideCell(value []byte, i int) uint32 { return binary.LittleEndian.Uint32(value[4*i:]) }

type sketchMapper struct {
	*ngram.Sketch
	task  *engine.Task
	cells int
}

func (m sketchMapper) Flush() error {
	run := m.task.NewRun()
	var key, value []byte
	for first := 0; first < m.cells; first += cellsPerRecord {
		key = binary.BigEndian.AppendUint32(key[:0], uint32(first))
		value = m.Take(value[:0], first, cellsPerRecord)
		run.Add(key, value)
	}
	run.Close()
	return m.task.Err()
}

// histogram counts cells by their values' five leading bits.
type histogram []int64

const binsPerPower = 16

func binOf(value uint32) int {
	shift := max(bits.Len32(value)-5, 0)
	return shift*binsPerPower + int(value>>shift)
}

func lowestIn(bin int) uint64 {
	shift := max(bin/binsPerPower-1, 0)
	return uint64(bin-shift*binsPerPower) << shift
}

// highest returns the bin of the n-th highest cell.
func (h histogram) highest(n int64) int {
	for bin, cells := range slices.Backward(h) {
		n -= cells
		if n <= 0 {
			return bin
		}
	}
	return 0
}

// thresholdFor returns a count that the top n-grams very likely reach, or 0 if that
// would leave out too little. A wrong guess costs time, never a row.
func (h histogram) thresholdFor(top int64) uint64 {
	var cells int64
	for _, n := range h {
		cells += n
	}
	// Most cells hold only rare n-grams, and show what those add to a frequent one's.
	usual, noise := int64(lowestIn(h.highest(cells/2))), int64(lowestIn(h.highest(cells/100)+1))
	last := int64(lowestIn(h.highest(top)))
	// Noise that spreads more than chance would make it comes in lumps, of which a cell may hold several.
	lumps := max(noise-usual-int64(3*math.Sqrt(float64(usual)))-1, 0)
	likely := last - noise - lumps
	// Above the noise little passes anyway, so the threshold keeps a wider margin there.
	threshold := uint64(max(min(likely, max(noise, (last-noise)/2)), 0))
	if 4*h.sumBelow(threshold) < h.sumBelow(math.MaxUint64) {
		return 0
	}
	return threshold
}

// sumBelow estimates how many n-grams are in the cells below a value.
func (h histogram) sumBelow(value uint64) (sum float64) {
	for bin := 0; bin < len(h) && lowestIn(bin) < value; bin++ {
		sum += float64(h[bin]) * float64(lowestIn(bin))
	}
	return sum
}

func (c counting) histogram(way wayIDs, sketch *engine.Dataset) (histogram, error) {
	own := make(histogram, binOf(math.MaxUint32)+1)
	err := sketch.Each(way.stage(histogramStage), func(_ *engine.Task, in *engine.Records) error {
		part := make(histogram, len(own))
		for in.Next() {
			cells := in.Value()
			for i := range cellsPerRecord {
				part[binOf(wideCell(cells, i))]++
			}
		}
		for bin, cells := range part {
			atomic.AddInt64(&own[bin], cells)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.job.Comm().Sum(c.job.Context(), own...)
}

// filter gives every rank a bit for each cell that reaches the threshold, and drops the sketch.
func (c counting) filter(way wayIDs, sketch *engine.Dataset, size int, threshold uint64) (*ngram.Filter, error) {
	defer sketch.Drop()
	marks := sketch.Then(way.stage(filterStage), engine.Order{}, func(t *engine.Task, in *engine.Records) error {
		run := t.NewRun()
		defer run.Close()
		passing := make([]byte, cellsPerRecord/8)
		for in.Next() {
			markCells(passing, in.Value(), threshold)
			run.Add(in.Key(), passing)
		}
		return nil
	})
	filter := ngram.NewFilter(size)
	c.job.Memory().Charge(filter.Size())
	return filter, marks.Broadcast(nil, func(key, passing []byte) error {
		first := binary.BigEndian.Uint32(key)
		for i, marks := range passing {
			for ; marks != 0; marks &= marks - 1 {
				filter.Pass(first + uint32(8*i+bits.TrailingZeros8(marks)))
			}
		}
		return nil
	})
}

// markCells sets a bit for each cell that reaches the threshold or is full.
func markCells(passing, cells []byte, threshold uint64) {
	clear(passing)
	for i := range cellsPerRecord {
		var reaches byte
		if len(cells) == cellsPerRecord {
			if uint64(cells[i]) >= threshold {
				reaches = 1
			}
		} else if uint64(wideCell(cells, i)) >= min(threshold, math.MaxUint32) {
			reaches = 1
		}
		passing[i/8] |= reaches << (i % 8)
	}
}

// countReaching returns how many of the counts, on all ranks, reach the threshold.
func (c counting) countReaching(way wayIDs, counts *engine.Dataset, threshold uint64) (int64, error) {
	var reaching atomic.Int64
	err := counts.Each(way.stage(proofStage), func(_ *engine.Task, in *engine.Records) error {
		for in.Next() {
			if wordcount.Amount(in.Value()) >= threshold {
				reaching.Add(1)
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	total, err := c.job.Comm().Sum(c.job.Context(), reaching.Load())
	if err != nil {
		return 0, err
	}
	return total[0], nil
}
