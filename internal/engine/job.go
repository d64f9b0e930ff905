// Package engine runs MapReduce stages on keys and values that are only bytes:
//
//	splits → map + combine → sorted runs → splitters → exchange → fixup → merge + reduce → write
//
// A job is one function that every rank runs. It describes datasets with Job.Map
// and Dataset.Then, which are computed, or read from a checkpoint, only when
// something uses them. Every rank must make the same calls in the same order,
// from one goroutine.
//
// inputs.go turns arguments into splits, and writing.go hands key ranges to the
// output. With a checkpoint, saving.go stores finished work, origins.go says what it
// was made from, and relisting.go and resuming.go find how much of it is still right.
package engine

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/internal/engine/host"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// Options are the settings that every job has. The zero value is usable.
type Options struct {
	Memory    memory.Size // 0: a share of what the host allows
	Threads   int         // 0: this rank's share of its cores
	Tmp       string      // where to spill; "" is $TMPDIR
	Copies    int
	SplitSize memory.Size // 0: by the size of the input
	// LocalInputs makes each host list and read the inputs as its own shard.
	LocalInputs  bool
	SkipBadFiles bool
	Output       output.Options

	Checkpoint      string
	CheckpointEvery time.Duration
	// Identity holds, by name, whatever besides the inputs decides the answer. A
	// checkpoint that was saved under another identity is refused.
	Identity checkpoint.Identity
	// Arguments are those of the command. Any that List is not given join the identity.
	Arguments    []string
	StallTimeout time.Duration

	Log      zerolog.Logger
	Progress bool
	Explain  io.Writer // nil: no explanation
	Report   string
	Profile  string    // a folder; only for a rank that is the whole process
	Started  time.Time // when the command started; zero is now

	// OwnsProcess says that this rank is the whole process. It may then tune the
	// Go runtime, and leave a stuck thread behind when the job fails.
	OwnsProcess bool
	// CreateSpillFile replaces runs.CreateSpillFile, to inject faults.
	CreateSpillFile func(folder string) (sortpartition.SpillFile, error)
}

// Work is a job: what every rank does.
type Work func(*Job) error

// Job is one rank's part in a run.
type Job struct {
	ctx     context.Context
	comm    *cluster.Comm
	options Options

	host        host.Share
	memory      *memory.Budget
	store       *sortpartition.Store
	firstSpill  sync.Once
	destination atomic.Pointer[output.Destination] // Run reads it while a stuck job may still write it
	saver       saver

	stages map[StageID]bool // the ids in use

	// What saved work may depend on.
	listings       int
	tables         tableFields
	listed, used   uint64 // hashes of the plans so far, and of what Uses was given
	usesAllInputs  atomic.Bool
	otherArguments []string
	hasBegun       bool

	progress   *progress
	metrics    metricsByStage
	judges     []Judge
	report     report.Report // whole only on rank 0
	rankReport report.Rank
	fetched    struct{ size, read atomic.Int64 }
}

// The shares of --memory, in percent. The rest is for sorters that take their
// guaranteed minimum, for merging, and for the Go heap.
const (
	storePercent = 45
	workPercent  = 40
)

// How long a failed job may take to return before the process leaves without it.
const (
	plainGrace  = time.Second
	savingGrace = 20 * time.Second
)

// Run does work on this rank, and returns the outcome of the whole job. A failure
// on any rank ends all, and is logged once.
func Run(ctx context.Context, comm *cluster.Comm, options Options, work Work) error {
	options.Started = cmp.Or(options.Started, time.Now())
	j := &Job{comm: comm, options: options, stages: map[StageID]bool{}, metrics: metricsByStage{}}
	j.otherArguments = slices.Clone(options.Arguments)
	watch := cluster.Supervision{StallTimeout: options.StallTimeout, Report: j.logFailure}
	if options.OwnsProcess && options.Checkpoint != "" {
		watch.Grace = savingGrace
	} else if options.OwnsProcess {
		watch.Grace = plainGrace
	}
	if options.Profile != "" {
		work = profiled(work)
	}
	err := comm.Run(ctx, watch, func(ctx context.Context) error {
		j.ctx = ctx
		return parallel.Guard(func() error { return j.run(work) })()
	})
	if destination := j.destination.Load(); destination != nil {
		destination.Abort()
	}
	return err
}

// RunInProcess runs a job on that many ranks within this process, without MPI.
func RunInProcess(ctx context.Context, ranks int, options Options, work Work) error {
	outcomes := make([]error, ranks)
	var running sync.WaitGroup
	for rank, comm := range cluster.InProcess(ranks) {
		running.Go(func() { outcomes[rank] = Run(ctx, comm, options, work) })
	}
	running.Wait()
	return outcomes[0] // the ranks agree on it
}

func (j *Job) run(work Work) (err error) {
	if j.host, err = host.Divide(j.ctx, j.comm, j.options.Threads, j.options.Memory); err != nil {
		return err
	}
	if j.host.Lowered != "" {
		j.LogOnce().Warn().Msg(j.host.Lowered)
	}
	j.locate(j.Log().Debug()).Msgf("threads: %d, memory: %v", j.host.Threads, j.host.Memory)
	j.store = sortpartition.NewStore(int64(j.host.Memory)/100*storePercent, j.createSpillFile)
	j.memory = runs.LenderOf(j.store).NewBudget(int64(j.host.Memory) / 100 * workPercent)
	if j.options.OwnsProcess {
		j.host.TuneRuntime()
	} else {
		defer j.store.Close() // an exit frees it faster
	}
	if err := j.preflight(); err != nil {
		return err
	}
	if err := j.openOutput(); err != nil {
		return err
	}
	defer j.Output().Release() // before the store is closed, where its spools lie
	if err := j.Output().Alongside("--report", j.options.Report); err != nil {
		return err
	}
	if j.saver, err = newSaver(j); err != nil {
		return err
	}
	defer j.saver.Close()
	j.progress = newProgress(j.comm)
	if j.options.Progress && j.comm.Rank() == 0 {
		j.progress.log = j.options.Log
		go j.progress.showRegularly(j.ctx)
	}
	if err := work(j); err != nil {
		return err
	}
	if err := j.finishReport(); err != nil {
		return err
	}
	return j.saver.Remove()
}

func (j *Job) logFailure(failure *cluster.Failure) {
	event := j.options.Log.Error()
	if failure.Kind != fault.Usage {
		event.Int("rank", failure.Rank).Str("host", failure.Host)
	}
	if failure.Kind == fault.Retry {
		event.Bool("retry", true)
	}
	if failure.Signal != "" {
		event.Str("event", report.EventStopped).Str("signal", failure.Signal)
	}
	event.Msg(failure.Message)
}

// locate says which rank and host a log line is about.
func (j *Job) locate(event *zerolog.Event) *zerolog.Event {
	return event.Int("rank", j.comm.Rank()).Str("host", j.comm.Hosts()[j.comm.Rank()])
}

// Context ends when the job fails on any rank.
func (j *Job) Context() context.Context { return j.ctx }

// Comm returns the communicator, for a job's own collectives between stages.
func (j *Job) Comm() *cluster.Comm { return j.comm }

// Log returns this rank's logger.
func (j *Job) Log() *zerolog.Logger { return &j.options.Log }

// LogOnce returns the logger for what concerns the whole job. It is silent but on rank 0.
func (j *Job) LogOnce() *zerolog.Logger {
	if j.comm.Rank() != 0 {
		return new(zerolog.Nop())
	}
	return j.Log()
}

// Threads returns how many threads this rank works with.
func (j *Job) Threads() int { return j.host.Threads }

// OnHost returns this rank's number among the ranks of its host, and their count.
func (j *Job) OnHost() (index, ranks int) { return j.host.Index, j.host.Ranks }

// Memory returns the rank's budget for tables and buffers, about 40% of
// --memory. What is left of it when a stage starts is shared among the tasks.
func (j *Job) Memory() *memory.Budget { return j.memory }

// MemoryLimit returns --memory, or its default.
func (j *Job) MemoryLimit() memory.Size { return j.host.Memory }

// Tmp returns the folder for temporary files.
func (j *Job) Tmp() string { return cmp.Or(j.options.Tmp, os.TempDir()) }

// NewSpool returns an empty spool in the rank's store, for a task's own use.
func (j *Job) NewSpool() *runs.Spool { return runs.NewSpool(j.store) }

func (j *Job) createSpillFile() (sortpartition.SpillFile, error) {
	j.firstSpill.Do(func() {
		if j.host.Index == 0 && disk.InMemory(j.Tmp()) {
			j.locate(j.Log().Warn()).Msgf("the spill folder %s is memory (tmpfs), "+
				"so spills use up the host's memory; name a folder on a disk with --tmp", j.Tmp())
		}
	})
	if j.options.CreateSpillFile != nil {
		return j.options.CreateSpillFile(j.Tmp())
	}
	return runs.CreateSpillFile(j.Tmp())
}
