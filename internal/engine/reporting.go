package engine

import (
	"cmp"
	"encoding/json"
	"os"
	"time"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/version"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/host"
	"github.com/rankfold/rankfold/internal/report"
)

// finishReport completes the figures that the stages have added to. Rank 0 then
// logs the warnings and the summary, and writes --report.
func (j *Job) finishReport() (err error) {
	own, r := &j.rankReport, &j.report
	own.Rank, own.Host, own.Threads = j.comm.Rank(), j.comm.Hosts()[j.comm.Rank()], j.Threads()
	own.SpilledBytes = j.store.SpilledBytes()
	own.PeakRSSBytes, own.Phases = memory.PeakResident(), j.progress.seconds
	if err := j.creditFetched(); err != nil {
		return err
	}
	r.PerRank, err = cluster.GatherValues(j.ctx, j.comm, *own)
	if err != nil || own.Rank != 0 {
		return err
	}
	for _, stage := range j.metrics {
		r.InputBytes = max(r.InputBytes, stage.InputBytes) // streams are not in the listing
	}
	r.ResumedBytes = min(r.ResumedBytes, r.InputBytes)
	r.Ranks, r.Seconds, r.Counters = j.comm.Size(), time.Since(j.options.Started).Seconds(), j.Counters()
	r.Skipped = j.metrics.sum().skippedFiles()
	j.metrics.reportInputs(r)
	j.metrics.logWarnings(j.Log(), j.judges)
	logSummary(j.Log(), r, j.options.Progress)
	if j.options.Report == "" {
		return nil
	}
	r.OutputDigest = j.Output().Digest()
	return writeReport(j.options.Report, r)
}

// Fetched notes how much was read for a piece whose size says little about its work.
func (t *Task) Fetched(pieceSize, read int64) {
	t.job.fetched.size.Add(pieceSize)
	t.job.fetched.read.Add(read)
}

// creditFetched shares the sizes of such pieces among the ranks by what each read.
func (j *Job) creditFetched() error {
	if j.options.Report == "" {
		return nil
	}
	size, read := j.fetched.size.Load(), j.fetched.read.Load()
	total, err := j.comm.Sum(j.ctx, size, read)
	if err != nil || total[1] == 0 {
		return err
	}
	before, err := j.comm.SumBefore(j.ctx, read)
	if err != nil {
		return err
	}
	upTo := func(read int64) int64 { return int64(float64(read) / float64(total[1]) * float64(total[0])) }
	j.rankReport.InputBytes += upTo(before[0]+read) - upTo(before[0]) - size
	return nil
}

func writeReport(path string, r *report.Report) error {
	r.FormatVersion, r.Version, r.MPI = report.FormatVersion, version.String(), cluster.Library()
	r.Command, r.JobID = os.Args, host.BatchJobID()
	r.BoundaryKeys = append([]string{}, r.BoundaryKeys...) // never null
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	write := disk.WriteFile
	if isStream(path) {
		write = appendTo
	}
	if err := write(path, append(text, '\n')); err != nil {
		return fault.File("write the report", path, err)
	}
	return nil
}

// appendTo keeps what is there: /dev/stderr may lead to a file that holds the log.
func appendTo(path string, text []byte) error {
	stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = stream.Write(text)
	return cmp.Or(err, stream.Close())
}
