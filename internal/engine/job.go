// Package engine runs MapReduce stages on keys and values that are only bytes:
//
//	splits → map + combine → sorted runs → splitters → exchange → fixup → merge + reduce → write
//
// A job is one function that every rank runs. It describes datasets with Job.Map
// and Dataset.Then, which are computed, or read from a checkpoint, only when
// something uses them. Every rank must make the same calls in the same order,
// from one goroutine.
package engine

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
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
	LocalInputs bool
	Output      output.Options

	Checkpoint      string
	CheckpointEvery time.Duration
	// Identity holds, by name, whatever besides the inputs decides the answer. A
	// checkpoint that was saved under another identity is refused.
	Identity     func() map[string]string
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
	// CreateSpillFile replaces sortpartition.CreateSpillFile, to inject faults.
	CreateSpillFile func(folder string) (sortpartition.SpillFile, error)
}

// Work is a job: what every rank does.
type Work func(*Job) error

// Job is one rank's part in a run.
type Job struct {
	ctx     context.Context
	comm    *cluster.Comm
	options Options
	place   placement

	store       *sortpartition.Store
	spilled     atomic.Bool // a spill file has been asked for
	memory      *memory.Budget
	destination atomic.Pointer[output.Destination]
	saver       *saver // nil without a checkpoint

	stages   map[StageID]bool // the ids in use
	listings int
	listers  []int // the ranks that list inputs
	tallies  map[StageID]tally
	account  account
}

// How long a failed job may take to return before the process leaves without it.
const (
	plainGrace  = time.Second
	savingGrace = 20 * time.Second
)

// Run does work on this rank, and returns the outcome of the whole job. A failure
// on any rank ends all, and is logged once.
func Run(ctx context.Context, comm *cluster.Comm, options Options, work Work) error {
	options.Started = cmp.Or(options.Started, time.Now())
	j := &Job{comm: comm, options: options, stages: map[StageID]bool{}, tallies: map[StageID]tally{}}
	watch := cluster.Supervision{StallTimeout: options.StallTimeout, Report: j.logFailure}
	if options.OwnsProcess {
		if watch.Grace = plainGrace; options.Checkpoint != "" {
			watch.Grace = savingGrace
		}
	}
	err := comm.Run(ctx, watch, func(ctx context.Context) error {
		j.ctx = ctx
		defer j.close()
		return parallel.Guard(func() error { return j.run(work) })()
	})
	if destination := j.destination.Load(); destination != nil {
		destination.Abort()
	}
	return err
}

func (j *Job) run(work Work) error {
	if err := j.shareHost(); err != nil {
		return err
	}
	if err := cmp.Or(j.checkTmp(), j.checkReportPath()); err != nil {
		return err
	}
	options := j.options.Output
	options.Threads, options.Local = j.Threads(), j.options.LocalInputs
	options.Digest = j.options.Report != ""
	destination, err := output.Open(j.ctx, j.comm, options, func() output.Spool { return runs.NewSpool(j.store) })
	if err != nil {
		return err
	}
	j.destination.Store(destination)
	if err := destination.Alongside("--report", j.options.Report); err != nil {
		return err
	}
	if j.options.Profile != "" {
		work = profiled(work)
	}
	if err := j.openCheckpoint(); err != nil {
		return err
	}
	defer j.showProgress()()
	if err := work(j); err != nil {
		return err
	}
	if err := j.finishReport(); err != nil {
		return err
	}
	return j.removeCheckpoint()
}

func (j *Job) close() {
	j.saver.close()
	if destination := j.destination.Load(); destination != nil {
		destination.Abort() // its spools lie in the store
	}
	if j.store != nil && !j.options.OwnsProcess { // an exit frees it faster
		j.store.Close()
	}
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

// Log returns this rank's logger. What concerns the whole job is for rank 0 to log.
func (j *Job) Log() *zerolog.Logger { return &j.options.Log }

// Threads returns how many threads this rank works with.
func (j *Job) Threads() int { return j.options.Threads }

// Tmp returns the folder for temporary files.
func (j *Job) Tmp() string { return cmp.Or(j.options.Tmp, os.TempDir()) }

// OnHost returns this rank's number among the ranks of its host, and their count.
func (j *Job) OnHost() (index, ranks int) { return j.place.index, j.place.ranks }

// Memory returns the rank's budget for tables and buffers, about 40% of
// --memory. What is left of it when a stage starts is shared among the tasks.
func (j *Job) Memory() *memory.Budget { return j.memory }

// MemoryLimit returns --memory, or its default.
func (j *Job) MemoryLimit() memory.Size { return j.options.Memory }

// Output returns where the result goes, for its format and companion files.
func (j *Job) Output() *output.Destination { return j.destination.Load() }
