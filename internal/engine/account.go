package engine

import (
	"cmp"
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/fault"
	"github.com/rankfold/rankfold/internal/memory"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/version"
)

// account is where this rank's time and bytes went.
type account struct {
	inputBytes      atomic.Int64
	listedBytes     int64
	resumedBytes    int64 // on rank 0, for all ranks
	receivedRecords int64
	sentBytes       int64
	outputRecords   int64
	boundaryKeys    []string

	mutex     sync.Mutex // the rest is read by the progress log
	phase     string
	since     time.Time
	seconds   map[string]float64
	passStart int64 // the ranks' progress before this pass over the input
	passBytes int64
	entered   func() // called by enter, with the mutex held
}

// enter counts time towards a phase from now on. The function that it returns
// goes back to the phase before.
func (a *account) enter(phase string) (leave func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	before := a.switchTo(phase)
	if a.entered != nil {
		a.entered()
	}
	return func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.switchTo(before)
	}
}

func (a *account) switchTo(phase string) (before string) {
	now, before := time.Now(), a.phase
	if a.seconds == nil {
		a.seconds = map[string]float64{}
	}
	if before != "" {
		a.seconds[before] += now.Sub(a.since).Seconds()
	}
	a.phase, a.since = phase, now
	return before
}

// finishReport logs the warnings and the summary, and writes --report.
func (j *Job) finishReport() error {
	a, rank := &j.account, j.comm.Rank()
	own := report.Rank{
		Rank: rank, Host: j.comm.Hosts()[rank], Threads: j.Threads(),
		InputBytes: a.inputBytes.Load(), ReceivedRecords: a.receivedRecords, SentBytes: a.sentBytes,
		SpilledBytes: j.store.SpilledBytes(), PeakRSSBytes: memory.PeakResident(), Phases: map[string]float64{},
	}
	for _, phase := range report.Phases {
		own.Phases[phase] = a.seconds[phase]
	}
	perRank, err := cluster.GatherValues(j.ctx, j.comm, own)
	if err != nil || rank != 0 {
		return err
	}
	inputBytes := a.listedBytes
	for _, stage := range j.tallies {
		inputBytes = max(inputBytes, stage.InputBytes) // streams are not in the listing
	}
	seconds := time.Since(j.options.Started).Seconds()
	j.logWarnings()
	j.logSummary(inputBytes, seconds)
	if j.options.Report == "" {
		return nil
	}
	return writeReport(j.options.Report, report.Report{
		FormatVersion: report.FormatVersion, Version: version.String(), MPI: cluster.Library(), Command: os.Args,
		JobID: cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("PBS_JOBID"), os.Getenv("LSB_JOBID")),
		Ranks: j.comm.Size(), Seconds: seconds, InputBytes: inputBytes, ResumedBytes: min(a.resumedBytes, inputBytes),
		OutputRecords: a.outputRecords, BoundaryKeys: append([]string{}, a.boundaryKeys...),
		Counters: j.Counters(), PerRank: perRank,
	})
}

func writeReport(path string, content report.Report) error {
	text, err := json.MarshalIndent(content, "", "  ")
	if err == nil {
		err = os.WriteFile(path, append(text, '\n'), 0o666)
	}
	if err != nil {
		return fault.File("write the report", path, err)
	}
	return nil
}
