package scale

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/run"
	"github.com/rankfold/rankfold/internal/report"
)

// The files of an experiment's folder, beside the charts.
const (
	tableFile  = "results.csv"
	pageFile   = "report.html"
	runsFolder = "runs"
)

type experiment struct {
	options
	runner   *run.Runner
	settings []*setting
	used     run.Hosts
	hosts    []run.Answer
	started  time.Time
	warmed   []string // the inputs that are in the page cache
	notCold  bool     // some host could not empty its cache
}

// trial is one finished run.
type trial struct {
	report.Report
	wall time.Duration // of the whole mpirun
}

// runExperiment writes the results again after every run, so whatever ends it
// keeps those that finished.
func runExperiment(ctx context.Context, runner *run.Runner, options options) (err error) {
	e := &experiment{options: options, runner: runner, started: time.Now()}
	if e.settings, err = options.plan(runner.Hosts); err != nil {
		return err
	}
	if err := e.survey(ctx); err != nil {
		return err
	}
	if err := e.prepareFolder(); err != nil {
		return err
	}
	// Each round has every setting, so a drift of the machine touches all alike.
	done, total := 0, e.Repeat*len(e.settings)
	for done < total && err == nil {
		s := e.settings[done%len(e.settings)]
		err = e.measure(ctx, s)
		if err != nil {
			break
		}
		done++
		mark := ""
		if s.oversubscribed {
			mark = " (more threads than cores)"
		}
		run.Say("run %d of %d: %v: %.2f s%s", done, total, s, s.runs[len(s.runs)-1].Seconds, mark)
		err = e.save()
	}
	if done > 0 {
		run.Say("%d of %d runs are in %s and %s",
			done, total, filepath.Join(e.Folder, tableFile), filepath.Join(e.Folder, pageFile))
	}
	return err
}

// survey checks the hosts that will be used, and marks the oversubscribed settings.
func (e *experiment) survey(ctx context.Context) (err error) {
	most := slices.MaxFunc(e.settings, func(a, b *setting) int { return len(a.job.Hosts) - len(b.job.Hosts) })
	e.used = most.job.Hosts // every setting takes its hosts from the front of the list
	// The largest setting shows whether the program and mpirun fit.
	if _, err := e.runner.CommandLine(e.settings[len(e.settings)-1].job); err != nil {
		return err
	}
	if e.hosts, err = e.runner.Survey(ctx, e.used, run.DefaultTimeout); err != nil {
		return err
	}
	byName := map[string]run.Answer{}
	for _, facts := range e.hosts {
		if facts.Err != nil {
			return fmt.Errorf("cannot use %v: %w; `launcher doctor` checks the hosts", facts.Host, facts.Err)
		}
		byName[facts.Host.Name] = facts
	}
	for _, s := range e.settings {
		s.oversubscribed = needsMoreCores(s.job, byName)
	}
	return nil
}

func (e *experiment) prepareFolder() error {
	if disk.Exists(filepath.Join(e.Folder, tableFile)) && !e.Overwrite {
		return fmt.Errorf("%s holds an earlier experiment; name another folder, or add --overwrite", e.Folder)
	}
	runs := filepath.Join(e.Folder, runsFolder)
	if err := os.MkdirAll(runs, 0o777); err != nil {
		return fault.File("make the folder", e.Folder, err)
	}
	// An earlier experiment's reports would pass for this one's.
	earlier, _ := fs.Glob(os.DirFS(runs), "ranks*-hosts*-threads*-run*.json")
	for _, name := range earlier {
		if err := os.Remove(filepath.Join(runs, name)); err != nil {
			return fault.File("remove", filepath.Join(runs, name), err)
		}
	}
	return nil
}

// measure runs a setting once, into a fresh output that it then removes.
func (e *experiment) measure(ctx context.Context, s *setting) error {
	if err := e.prepareCache(ctx, s.job); err != nil {
		return err
	}
	name := fmt.Sprintf("ranks%d-hosts%d-threads%d-run%d", s.ranks(), len(s.job.Hosts), s.job.Threads, len(s.runs)+1)
	reportPath := filepath.Join(e.Folder, runsFolder, name+".json")
	scratch, err := os.MkdirTemp(filepath.Join(e.Folder, runsFolder), name+"-")
	if err != nil {
		return fault.File("write in", e.Folder, err)
	}
	job := s.job
	output := freshOutput(scratch, job.Args)
	job.Args = job.Args.Set(output, run.OutputFlags...).Set(reportPath, "--report")
	if job.Args.Has("--checkpoint") {
		job.Args = job.Args.Set(filepath.Join(scratch, "checkpoint"), "--checkpoint")
	}

	finished, err := e.runOnce(ctx, job, reportPath)
	if base := e.settings[0]; err == nil && !e.Weak && len(base.runs) > 0 {
		first := base.runs[0]
		if finished.OutputRecords != first.OutputRecords || finished.OutputDigest != first.OutputDigest {
			return fmt.Errorf("%v gave another answer than %v (%d rows against %d); its output is kept in %s",
				s, base, finished.OutputRecords, first.OutputRecords, output)
		}
	}
	if err := errors.Join(err, os.RemoveAll(scratch)); err != nil {
		return err
	}
	s.runs = append(s.runs, finished)
	return nil
}

func (e *experiment) runOnce(ctx context.Context, job run.Job, reportPath string) (finished trial, err error) {
	start := time.Now()
	if err := e.runner.Run(ctx, job, io.Discard); err != nil {
		return finished, err
	}
	finished.wall = time.Since(start)
	if finished.Report, err = report.Read(reportPath); err != nil {
		return finished, fmt.Errorf("%w; the results' folder must be on a file system that all hosts share",
			fault.File("read the run's report", reportPath, err))
	}
	return finished, nil
}

// freshOutput keeps the form of the user's output: a folder, or a format.
func freshOutput(scratch string, args run.Arguments) string {
	given := args.Value(run.OutputFlags...)
	if info, err := os.Stat(given); strings.HasSuffix(given, "/") || err == nil && info.IsDir() {
		return filepath.Join(scratch, "output") + "/"
	}
	if _, extensions, found := strings.Cut(filepath.Base(given), "."); found && given != "" {
		return filepath.Join(scratch, "output."+extensions)
	}
	return filepath.Join(scratch, "output")
}

// save replaces each file whole.
func (e *experiment) save() error {
	figures := e.charts()
	page, err := e.page(figures)
	if err != nil {
		return err
	}
	files := map[string][]byte{tableFile: e.table(), pageFile: page}
	for _, figure := range figures {
		files[figure.name+".svg"] = []byte(figure.SVG)
	}
	for name, content := range files {
		path := filepath.Join(e.Folder, name)
		if err := disk.WriteFile(path, content); err != nil {
			return fault.File("write", path, err)
		}
	}
	return nil
}
