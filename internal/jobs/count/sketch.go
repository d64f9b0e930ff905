package count

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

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

func cellsOf[C ngram.Cell](value []byte) []C {
	return unsafe.Slice((*C)(unsafe.Pointer(&value[0])), cellsPerRecord)
}

func (c counting) sketch(way wayIDs, size int) *engine.Dataset {
	if c.cellSize() == 1 {
		return mapSketch[uint8](c, way, size)
	}
	return mapSketch[uint32](c, way, size)
}

func mapSketch[C ngram.Cell](c counting, way wayIDs, size int) *engine.Dataset {
	order := engine.Order{Combine: addCells[C], ByBytes: true}
	return c.job.Map(way.stage(sketchStage), c.Plan, order, func(t *engine.Task) (engine.Mapper, error) {
		return sketchMapper[C]{ngram.NewSketch[C](c.Text, t, c.Lengths.Shortest(), size), t}, nil
	})
}

func addCells[C ngram.Cell](_, total, value []byte) []byte {
	sums := cellsOf[C](total)
	for i, more := range cellsOf[C](value) {
		sums[i] = C(min(uint64(sums[i])+uint64(more), uint64(^C(0))))
	}
	return total
}

type sketchMapper[C ngram.Cell] struct {
	*ngram.Sketch[C]
	task *engine.Task
}

func (m sketchMapper[C]) Flush() error {
	run, cells := m.task.NewRun(), m.Cells()
	var key [4]byte
	for first := 0; first < len(cells); first += cellsPerRecord {
		binary.BigEndian.PutUint32(key[:], uint32(first))
		run.Add(key[:], unsafe.Slice((*byte)(unsafe.Pointer(&cells[first])), cellsPerRecord*unsafe.Sizeof(cells[0])))
	}
	run.Close()
	clear(cells)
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

// thresholdFor returns a count that the top n-grams very likely reach, and few others,
// or 0 if they do not stand out from the noise. A wrong guess costs time, never a row.
func (h histogram) thresholdFor(top int64) uint64 {
	var cells int64
	for _, n := range h {
		cells += n
	}
	last, noise := lowestIn(h.highest(top)), lowestIn(h.highest(cells/100)+1)
	if last < 3*noise {
		return 0
	}
	return max(noise, (last-noise)/2)
}

func (c counting) histogram(way wayIDs, sketch *engine.Dataset) (histogram, error) {
	own := make(histogram, binOf(math.MaxUint32)+1)
	err := sketch.Each(way.stage(histogramStage), func(_ *engine.Task, in *engine.Records) error {
		part := make(histogram, len(own))
		for in.Next() {
			for _, cell := range cellsOf[uint32](in.Value()) {
				part[binOf(cell)]++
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
	mark := markCells[uint32]
	if c.cellSize() == 1 {
		mark = markCells[uint8]
	}
	marks := sketch.Then(way.stage(filterStage), engine.Order{}, func(t *engine.Task, in *engine.Records) error {
		run := t.NewRun()
		defer run.Close()
		passing := make([]byte, cellsPerRecord/8)
		for in.Next() {
			mark(passing, in.Value(), threshold)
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

func markCells[C ngram.Cell](passing, value []byte, threshold uint64) {
	clear(passing)
	least := min(threshold, uint64(^C(0))) // a full cell may hold any count
	for i, cell := range cellsOf[C](value) {
		passing[i/8] |= byte((least-1-uint64(cell))>>63) << (i % 8)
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
