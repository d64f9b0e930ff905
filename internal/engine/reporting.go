package engine

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/version"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
)

// checkReportPath fails now for a --report that would fail when the work is done.
func (j *Job) checkReportPath() error {
	path := j.options.Report
	if path == "" || j.comm.Rank() != 0 {
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case path == "-":
		return fault.Usagef("--report needs a file, since standard output is for the result; /dev/stderr will do")
	case err == nil && info.IsDir():
		return fault.Usagef("--report names the folder %s; give it a file", path)
	case err == nil && !info.Mode().IsRegular():
		return nil
	case err != nil:
		if err := checkFolder("--report", filepath.Dir(path)); err != nil {
			return err
		}
		defer os.Remove(path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fault.File("write the report", path, err)
	}
	return file.Close()
}

// finishReport logs the warnings and the summary, and writes --report.
func (j *Job) finishReport() error {
	a, rank := &j.account, j.comm.Rank()
	own := report.Rank{
		Rank: rank, Host: j.comm.Hosts()[rank], Threads: j.Threads(),
		InputBytes: a.inputBytes.Load(), ReceivedRecords: a.receivedRecords, SentBytes: a.sentBytes,
		SpilledBytes: j.store.SpilledBytes() + a.spilledBytes.Load(), PeakRSSBytes: memory.PeakResident(), Phases: map[string]float64{},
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
		OutputDigest: j.Output().Digest(), Counters: j.Counters(), PerRank: perRank,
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
