package scale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/launch"
	"github.com/rankfold/rankfold/internal/report"
)

// The files of an experiment's folder, beside the charts.
const (
	tableFile  = "results.csv"
	pageFile   = "report.html"
	runsFolder = "runs"
)

type experiment struct {
	Options
	cluster  *launch.Cluster
	settings []*setting
	hosts    []launch.Facts
	started  time.Time
	warmed   []string // the inputs that are in the page cache
	notCold  bool     // some host could not empty its cache
	first    *answer  // of strong scaling
}

// run is one finished run.
type run struct {
	report.Report
	wall time.Duration // of the whole mpirun
}

// Run runs the experiment. It writes the results again after every run, so
// whatever ends it keeps those that finished.
func Run(ctx context.Context, cluster *launch.Cluster, options Options) (err error) {
	e := &experiment{Options: options, cluster: cluster, started: time.Now()}
	if e.settings, err = options.plan(cluster.Hosts); err != nil {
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
		if err = e.measure(ctx, s); err != nil {
			break
		}
		done++
		mark := ""
		if s.oversubscribed {
			mark = " (more threads than cores)"
		}
		launch.Say("run %d of %d: %v: %.2f s%s", done, total, s, s.runs[len(s.runs)-1].Seconds, mark)
		err = e.save()
	}
	if done > 0 {
		launch.Say("%d of %d runs are in %s and %s", done, total, filepath.Join(e.Folder, tableFile), filepath.Join(e.Folder, pageFile))
	}
	return err
}

// survey checks the hosts that will be used, and marks the oversubscribed settings.
func (e *experiment) survey(ctx context.Context) (err error) {
	used := slices.DeleteFunc(slices.Clone(e.cluster.Hosts), func(host launch.Host) bool {
		return !slices.ContainsFunc(e.settings, func(s *setting) bool {
			return slices.ContainsFunc(s.job.Hosts, func(h launch.Host) bool { return h.Name == host.Name })
		})
	})
	// The largest setting shows whether the program and the starter fit.
	if _, err := e.cluster.Command(e.settings[len(e.settings)-1].job); err != nil {
		return err
	}
	if e.hosts, err = e.cluster.Survey(ctx, used, launch.DefaultPatience); err != nil {
		return err
	}
	byName := map[string]launch.Facts{}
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
	if _, err := os.Stat(filepath.Join(e.Folder, tableFile)); err == nil && !e.Overwrite {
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
	job.Args = job.Args.Set(output, launch.OutputFlags...).Set(reportPath, "--report")
	if job.Args.Has("--checkpoint") {
		job.Args = job.Args.Set(filepath.Join(scratch, "checkpoint"), "--checkpoint")
	}

	start := time.Now()
	err = e.cluster.Run(ctx, job, io.Discard)
	finished := run{wall: time.Since(start)}
	if err == nil {
		err = readReport(reportPath, &finished.Report)
	}
	if err == nil && !e.Weak {
		err = e.compareAnswer(s, output)
	}
	if !errors.Is(err, errOtherAnswer) {
		err = errors.Join(err, os.RemoveAll(scratch))
	}
	if err == nil {
		s.runs = append(s.runs, finished)
	}
	return err
}

// freshOutput keeps the form of the user's output: a folder, or a format.
func freshOutput(scratch string, args launch.Arguments) string {
	given := args.Value(launch.OutputFlags...)
	if info, err := os.Stat(given); strings.HasSuffix(given, "/") || err == nil && info.IsDir() {
		return filepath.Join(scratch, "output") + "/"
	}
	if _, extensions, found := strings.Cut(filepath.Base(given), "."); found && given != "" {
		return filepath.Join(scratch, "output."+extensions)
	}
	return filepath.Join(scratch, "output")
}

func readReport(path string, into *report.Report) error {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%w; the results' folder must be on a file system that all hosts share", fault.File("read the run's report", path, err))
	}
	return nil
}

// save replaces each file whole.
func (e *experiment) save() error {
	files := map[string][]byte{tableFile: e.table()}
	charts := e.charts()
	for _, figure := range charts {
		files[figure.name+".svg"] = []byte(figure.svg)
	}
	files[pageFile] = e.page(charts)
	for name, content := range files {
		path := filepath.Join(e.Folder, name)
		err := os.WriteFile(path+".new", content, 0o666)
		if err == nil {
			err = os.Rename(path+".new", path)
		}
		if err != nil {
			return fault.File("write", path, err)
		}
	}
	return nil
}
