package count

import (
	"github.com/rankfold/rankfold/gpu"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
)

// pinnedShare is the part of a thread's memory that it may pin.
const pinnedShare = 4

// withGPU calls run with the GPU that was asked for, if the options can use it.
func (c counting) withGPU(run func(counting) error) error {
	switch {
	case c.Lengths.Longest() > 1:
		c.GPU = c.GPU.Decline(c.job, "--ngram")
	case !c.ArePlainWords():
		c.GPU = c.GPU.Decline(c.job, "this --context")
	case c.Groups.IsSet():
		c.GPU = c.GPU.Decline(c.job, "--group-field")
	case c.Documents:
		c.GPU = c.GPU.Decline(c.job, "--documents")
	case c.ByDocument:
		c.GPU = c.GPU.Decline(c.job, "--by-document")
	case !c.Rule.IsStandard() && c.GPU.Mode() != offload.Sum:
		c.GPU = c.GPU.Decline(c.job, "this --words rule")
	}
	var work offload.Work
	if c.GPU.Mode() == offload.Auto {
		work = spared(c.Plan)
	}
	body := func(device *offload.GPU) error {
		c.device = device
		return run(c)
	}
	if c.GPU.Mode() == offload.Sum {
		return offload.Run(c.job, c.GPU, work, func(d *gpu.Device) (*gpu.RowSummer, error) { return d.NewRowSummer(1, 0) }, body)
	}
	return offload.Run(c.job, c.GPU, work, func(d *gpu.Device) (*gpu.TokenCounter, error) { return d.NewTokenCounter(nil, false, 0) }, body)
}

// deviceCounter counts tokens on the GPU, once that has started. The processor's
// counter takes the text until then, and turns the GPU's tokens into words.
type deviceCounter struct {
	task     *engine.Task
	finisher wordcount.ProcessorCounter
	lane     *offload.Lane[*gpu.TokenCounter]
}

func (c counting) newDeviceMapper(t *engine.Task) (engine.Mapper, error) {
	reader, counter := input.NewReader(c.Plan, c.Rule.Boundary(), t.Memory(), t), c.newDeviceCounter(t)
	reader.ReadInto(counter.room)
	return wordcount.NewMapper(reader, counter), nil
}

func (c counting) newDeviceCounter(t *engine.Task) deviceCounter {
	finisher := wordcount.NewProcessorCounter(t, c.Rule)
	return deviceCounter{t, finisher, offload.NewLane(c.device, t, func(d *gpu.Device) (*gpu.TokenCounter, error) {
		counter, err := d.NewTokenCounter(finisher, c.Rule.KeepsCase(), t.Memory().Limit()/pinnedShare)
		if err == nil {
			t.Memory().Charge(counter.HostBytes())
		}
		return counter, err
	})}
}

// room lets the reader put text straight into the pinned ring.
func (c deviceCounter) room(size int) []byte {
	if counter, ready := c.lane.Opened(); ready {
		return counter.Room(size)
	}
	return nil
}

func (c deviceCounter) Add(text []byte) error {
	counter, ready, err := c.lane.Get()
	if err != nil {
		return err
	}
	if !ready {
		return c.finisher.Add(text)
	}
	c.task.Count("gpu_bytes", int64(len(text)))
	if err := counter.Add(text); err != nil {
		return err
	}
	return c.task.Err()
}

func (c deviceCounter) Flush() error {
	if counter, ready := c.lane.Opened(); ready {
		if err := counter.Flush(); err != nil {
			return err
		}
	}
	return c.finisher.Flush()
}

func (c deviceCounter) Close() {
	c.lane.Close()
	c.finisher.Close()
}
