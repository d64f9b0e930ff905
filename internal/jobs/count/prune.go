package count

import (
	"math/bits"
	"slices"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
)

// The sizes of a sketch, as powers of two.
const (
	fewestSketchBits = 10
	mostSketchBits   = 28
)

// pruned counts only the n-grams that can be among the rows, in two passes. The first
// bounds every count from above in a sketch. The second counts exactly those whose bound
// reaches a threshold. It returns nil if that cannot give the whole answer.
func (c counting) pruned() (counts *engine.Dataset, way wayIDs, err error) {
	if counts := c.prunedOnGPU(); counts != nil {
		return counts, plainWay, nil
	}
	size, err := c.sketchBits()
	if err != nil || size == 0 {
		return nil, 0, err
	}
	way = prunedWay(size)
	sketch := c.sketch(way, size).Keep()
	threshold := c.MinCount
	if c.Top > 0 {
		cells, err := c.histogram(way, sketch)
		if err != nil {
			return nil, 0, err
		}
		threshold = max(threshold, cells.thresholdFor(c.Top))
	}
	if threshold <= 1 {
		return nil, 0, nil
	}
	if c.Filter, err = c.filter(way, sketch, size, threshold); err != nil {
		return nil, 0, err
	}
	counts = c.counts(way)
	if threshold == c.MinCount {
		return counts, way, nil
	}
	// What was left out is below the threshold, so it loses to these, ties and all.
	reaching, err := c.countReaching(way, counts.Keep(), threshold)
	if err != nil || reaching < c.Top {
		counts.Drop()
		return nil, 0, err
	}
	return counts, way, nil
}

// sketchBits returns the size of the sketch on which the ranks agree, or 0 for none.
func (c counting) sketchBits() (int, error) {
	if !c.wantsFewGrams() {
		return 0, nil
	}
	type capacity struct{ Threads, Bytes int64 }
	threads := int64(c.job.Threads())
	own := capacity{threads, c.job.Memory().Available() / threads * 2 / 5}
	all, err := cluster.AllGatherValues(c.job.Context(), c.job.Comm(), own)
	if err != nil {
		return 0, err
	}
	total := capacity{Bytes: own.Bytes}
	for _, rank := range all {
		total = capacity{total.Threads + rank.Threads, min(total.Bytes, rank.Bytes)}
	}
	largest := min(log2(total.Bytes/c.cellSize()), mostSketchBits)

	// A checkpoint is taken up the way that it was begun.
	begun := []engine.StageID{plainWay.stage(wordsStage), plainWay.stage(rankedStage), plainWay.stage(spreadRankedStage)}
	plain := len(begun)
	for size := fewestSketchBits; size <= largest; size++ {
		begun = append(begun, prunedWay(size).stage(sketchStage))
	}
	saved, err := c.job.FirstSaved(begun...)
	if at := slices.Index(begun, saved); err != nil || at >= 0 && at < plain {
		return 0, err
	} else if at >= 0 {
		return fewestSketchBits + at - plain, nil
	}

	size := c.usefulBits(offload.TextBytes(c.Plan), total.Threads, largest)
	if c.Plan.HasStreams || size < fewestSketchBits { // a pipe cannot be read twice
		return 0, nil
	}
	return size, nil
}

// usefulBits weighs a sketch's size against its noise. Every thread makes a whole one,
// so together they may not be much larger than the text.
func (c counting) usefulBits(text, threads int64, largest int) int {
	const bytesPerWord, cellsPerRow, smallSketch = 6, 1 << 11, 1 << 16
	affordable := min(log2(max(text/threads/c.cellSize(), smallSketch)), largest)
	if c.Top > 0 && c.Top < 1<<affordable/128 {
		// The top n-grams of more words are rarer, and need less noise. Small sketches stay in the cache.
		cells := max(1<<20, text/128, c.Top*cellsPerRow)
		if c.Lengths.Shortest() > 4 {
			cells = max(cells, min(text/16, 1<<23))
		}
		return min(log2(cells), affordable)
	}
	// A rare n-gram passes once its cell holds MinCount words, and should find a quarter of that.
	wanted := max(log2(4*text/bytesPerWord/int64(min(c.MinCount, 1<<40)+1))+1, log2(smallSketch))
	if c.MinCount <= 1 || wanted > affordable+1 {
		return 0
	}
	return min(wanted, affordable)
}

func log2(n int64) int { return bits.Len64(uint64(max(n, 1))) - 1 }
