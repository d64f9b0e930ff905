package offload

import (
	"fmt"
	"os"

	"github.com/rankfold/rankfold/gpu"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/gpu/cuda"
	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/words"
)

const (
	// memorySetting names how much of the device's memory a rank may count in.
	memorySetting = "RANKFOLD_GPU_MEMORY"
	// pinnedShare is the part of a thread's memory that it may spend on the GPU.
	pinnedShare = 4
)

// Counter counts text on a rank's GPU. Its mappers make the records that the CPU's would, so
// the ranks of a job, and the runs that share a checkpoint, need not all have one.
type Counter struct {
	job         *engine.Job
	card        *dictionary.Card
	timers      *cuda.Timers
	deviceBytes int64
}

// BeyondCounter names what keeps a Counter from a word rule, if anything does, where so many
// words belong together.
func BeyondCounter(rule *words.Rule, together int) string {
	if together > 1 && rule.Elides() { // the words that one batch lends the next go one by one
		return "this --language with n-grams or pairs"
	}
	return rule.GPUObstacle()
}

// Count calls body, on every rank, with the rank's counter, or with nil if it is to use the CPU.
func (r Request) Count(job *engine.Job, work func() Work, body func(*Counter) error) error {
	if r.Mode() == Off {
		return body(nil)
	}
	g := r.newGPU()
	var counter *Counter
	g.start(job, r, work, func(*gpu.Device) (err error) {
		counter, err = openCounter(job)
		return err
	})
	if err := g.check(r); err != nil {
		return err
	}
	if counter != nil {
		job.Memory().Charge(driverBytes)
		defer counter.close()
	}
	if err := body(counter); err != nil || !g.optional {
		return err
	}
	return g.logOtherRanks(job)
}

func openCounter(job *engine.Job) (*Counter, error) {
	index, ranksOnHost := job.OnHost()
	device, err := cuda.Open(index)
	if err != nil {
		return nil, err
	}
	share, err := device.Share(ranksOnHost)
	if err != nil {
		return nil, err
	}
	size := memory.Size(share)
	if text := os.Getenv(memorySetting); text != "" {
		if err := size.Set(text); err != nil {
			return nil, fmt.Errorf("%s: %w", memorySetting, err)
		}
	}
	card := dictionary.NewCard(device, (job.Memory().Available()-driverBytes)/int64(job.Threads())/pinnedShare)
	if err := card.Check(); err != nil {
		return nil, err
	}
	return &Counter{job: job, card: card, timers: device.Timers, deviceBytes: int64(size)}, nil
}

func (c *Counter) close() {
	c.card.Close()
	for _, line := range c.timers.Lines() {
		c.job.Log().Info().Msg(line)
	}
}

// Holds reports whether the device can have all of a job's text at once, which is so many bytes.
func (c *Counter) Holds(text int64) bool {
	return c.job.Comm().Size() == 1 && !c.job.HasCheckpoint() && text <= dictionary.TextBytes(c.deviceBytes)
}
