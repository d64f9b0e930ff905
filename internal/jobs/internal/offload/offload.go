// Package offload acts on --gpu: it replaces the worker with worker-cuda, decides
// whether a GPU would pay, and starts each rank's device.
package offload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/rankfold/rankfold/gpu"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
)

// Mode is a value of --gpu.
type Mode string

// The modes.
const (
	Off  Mode = "off"
	Auto Mode = "auto"
	Sum  Mode = "sum"
	Full Mode = "full"
)

// Work is roughly how many seconds of one CPU thread a GPU would spare a whole job.
type Work float64

const (
	// defaultBreakEven is the work for each thread from which a GPU pays, as
	// measured in docs/gpu.md. Most of it is starting and stopping the driver.
	defaultBreakEven Work = 0.4
	// The driver starts for the ranks of a host one after another.
	breakEvenPerRank = 0.4
	// driverBytes is about how much of the host's memory the driver holds.
	driverBytes = 160 << 20
)

var errTooSmall = errors.New("the job is too small, or leaves the CPU too much, for a GPU to pay")

// pays reports whether work that is shared among threads is worth a GPU.
func pays(work Work, threads, ranksOnHost int) bool {
	breakEven := defaultBreakEven
	if seconds, err := strconv.ParseFloat(os.Getenv("RANKFOLD_GPU_BREAK_EVEN"), 64); err == nil {
		breakEven = Work(seconds)
	}
	return work/Work(threads) >= breakEven*(1+breakEvenPerRank*Work(ranksOnHost-1))
}

// Request is what a job asks of the GPU. The zero value asks nothing.
type Request struct {
	mode     Mode
	obstacle error // why this process cannot use a GPU
}

// Prepare replaces this process with worker-cuda if the job may use a GPU, and
// so must come before MPI starts and before any input is read. Under Auto it
// first calls estimate, which must be quick. threads is --threads.
func Prepare(mode Mode, threads int, estimate func() Work) Request {
	if mode == Off || gpu.Linked {
		return Request{mode: mode}
	}
	if ranks := cluster.Launched().Size; ranks == 1 {
		threads = cmp.Or(threads, runtime.GOMAXPROCS(0))
	} else {
		threads = max(1, threads) * max(1, ranks) // at least
	}
	if mode == Auto && !pays(estimate(), threads, 1) {
		return Request{mode, errTooSmall}
	}
	return Request{mode, becomeCUDAWorker()}
}

// Mode returns the mode that was asked for.
func (r Request) Mode() Mode { return cmp.Or(r.mode, Off) }

// IsPossible reports whether the job may yet use a GPU.
func (r Request) IsPossible() bool { return r.Mode() != Off && r.obstacle == nil }

// Decline returns a request for no GPU, and says that what is named has no use for one.
func (r Request) Decline(job *engine.Job, what string) Request {
	if r.Mode() != Off && job.Comm().Rank() == 0 {
		job.Log().Warn().Msgf("%s has no GPU path; running on the CPU", what)
	}
	return Request{}
}

// Run calls body, on every rank, with the rank's GPU; openLane is tried once, to
// load the kernels. Under Auto the body starts at once, while the driver does.
// Otherwise a rank that has no GPU fails the job.
func Run[T closer](job *engine.Job, r Request, work Work, openLane func(*gpu.Device) (T, error), body func(*GPU) error) error {
	if r.Mode() == Off {
		return body(nil)
	}
	g := r.newGPU()
	start := func() {
		g.start(job, r, func() Work { return work }, func(device *gpu.Device) error {
			lane, err := openLane(device)
			if err == nil {
				lane.Close()
			}
			return err
		})
	}
	if g.optional {
		go start()
	} else {
		start()
	}
	if err := g.check(r); err != nil {
		return err
	}
	if !g.optional {
		job.Memory().Charge(driverBytes)
	}
	if err := body(g); err != nil || !g.optional {
		return err
	}
	return g.logOtherRanks(job)
}

func (r Request) newGPU() *GPU { return &GPU{optional: r.mode == Auto, settled: make(chan struct{})} }

// start opens the device, tries it, and says where the rank runs.
func (g *GPU) start(job *engine.Job, r Request, work func() Work, try func(*gpu.Device) error) {
	defer close(g.settled)
	if g.device, g.err = r.open(job, work); g.err == nil {
		g.err = try(g.device)
	}
	if job.Comm().Rank() == 0 && (g.optional || g.err == nil) {
		job.Log().Info().Msg(g.outcome())
	}
}

// check fails if the job insists on a GPU that did not start.
func (g *GPU) check(r Request) error {
	if g.optional || g.err == nil {
		return nil
	}
	return fmt.Errorf("--gpu=%s cannot run: %w (--gpu=auto falls back to the CPU)", r.mode, g.err)
}

func (r Request) open(job *engine.Job, work func() Work) (*gpu.Device, error) {
	index, ranksOnHost := job.OnHost()
	if r.mode == Auto && !pays(work(), job.Threads()*job.Comm().Size(), ranksOnHost) {
		return nil, errTooSmall
	}
	if r.mode == Auto && job.MemoryLimit() < 3*driverBytes {
		return nil, errors.New("--memory leaves too little room for the GPU's driver")
	}
	if r.obstacle != nil {
		return nil, r.obstacle
	}
	return gpu.Open(index)
}

// GPU is a rank's device, which may be absent or still starting.
type GPU struct {
	optional bool
	settled  chan struct{}
	device   *gpu.Device
	err      error
}

func (g *GPU) outcome() string {
	if g.err != nil {
		return "running on the CPU: " + g.err.Error()
	}
	return "running on the GPU: " + g.device.Name()
}

// logOtherRanks says once how each rank fared that did not fare as rank 0.
func (g *GPU) logOtherRanks(job *engine.Job) error {
	select {
	case <-g.settled:
	case <-job.Context().Done():
		return context.Cause(job.Context())
	}
	type fate struct{ Obstacle, Outcome string }
	own := fate{fmt.Sprint(g.err), g.outcome()}
	fates, err := cluster.GatherValues(job.Context(), job.Comm(), own)
	said := map[string]bool{own.Obstacle: true}
	for rank, other := range fates {
		if !said[other.Obstacle] {
			said[other.Obstacle] = true
			job.Log().Info().Int("rank", rank).Str("host", job.Comm().Hosts()[rank]).Msg(other.Outcome)
		}
	}
	return err
}
