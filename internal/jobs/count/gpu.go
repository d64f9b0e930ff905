package count

import (
	"encoding/binary"
	"math"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
)

// withGPU calls run with the GPU that was asked for, if the options can use it.
func (c counting) withGPU(run func(counting) error) error {
	if what := offload.BeyondCounter(c.Rule, c.Lengths.Longest()); what != "" {
		c.GPU = c.GPU.Decline(c.job, what)
	}
	return c.GPU.Count(c.job, c.spared, func(counter *offload.Counter) error {
		if counter != nil {
			c.Device = offload.Grams{Counter: counter, ByMatrix: c.GPU.Mode() == offload.Sum}
		}
		return run(c)
	})
}

func (o Options) wantsFewGrams() bool {
	return o.Lengths.Longest() > 1 && (o.Top > 0 || o.MinCount > 1)
}

// prunedOnGPU counts in one pass, if the device can hold all the text and so find out by
// itself which n-grams are rare. Otherwise it returns nil.
func (c counting) prunedOnGPU() *engine.Dataset {
	device, onGPU := c.Device.(offload.Grams)
	if !onGPU || !c.wantsFewGrams() || !device.Holds(offload.TextBytes(c.Plan)) {
		return nil
	}
	device.MinCount, device.Top = c.MinCount, c.Top
	c.Device = device
	return c.counts(plainWay)
}

// sketchOnGPU makes the records of sketchMapper, or is nil.
func (c counting) sketchOnGPU(size int) wordcount.MapperMaker {
	device, onGPU := c.Device.(offload.Grams)
	if !onGPU {
		return nil
	}
	return device.Mappers(offload.Pass{
		Grams: c.Grams, Keeps: dictionary.Order, IsRepeat: true,
		Take: func(text *dictionary.Text, runs *offload.Runs) error {
			return text.Sketch(offload.Sketching(c.Grams, size), func(worker, first int, cells []uint32) {
				w := &runs.Workers[worker]
				for at := 0; at < len(cells); at += cellsPerRecord {
					w.Key = binary.BigEndian.AppendUint32(w.Key[:0], uint32(first+at))
					w.Value = appendCells(w.Value[:0], cells[at:][:cellsPerRecord], c.cellSize() > 1)
					w.Run.Add(w.Key, w.Value)
				}
			}, runs.End)
		},
	})
}

func appendCells(value []byte, cells []uint32, isWide bool) []byte {
	for _, cell := range cells {
		if isWide {
			value = binary.LittleEndian.AppendUint32(value, cell)
		} else {
			value = append(value, byte(min(cell, math.MaxUint8)))
		}
	}
	return value
}
