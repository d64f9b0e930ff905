package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// fuse fails once it has been asked a number of times.
type fuse struct {
	left atomic.Int64
	err  error
}

func (f *fuse) check() error {
	if f.left.Add(-1) < 0 {
		return f.err
	}
	return nil
}

type failingFile struct {
	sortpartition.SpillFile
	fuse *fuse
}

func (f failingFile) WriteAt(data []byte, offset int64) (int, error) {
	if err := f.fuse.check(); err != nil {
		return 0, err
	}
	return f.SpillFile.WriteAt(data, offset)
}

func (f failingFile) ReadAt(data []byte, offset int64) (int, error) {
	if err := f.fuse.check(); err != nil {
		return 0, err
	}
	return f.SpillFile.ReadAt(data, offset)
}

var errStopped = fault.New(fault.Retry, "stopped")

func savedFiles(folder string) []string {
	names, _ := filepath.Glob(filepath.Join(folder, "*.piece"))
	return names
}

// damage tears, changes, removes or doubles one of the checkpoint's files.
func damage(t *rapid.T, folder string) {
	which, where, how := rapid.Uint().Draw(t, "which"), rapid.Uint().Draw(t, "where"), rapid.IntRange(0, 3).Draw(t, "how")
	names := savedFiles(folder)
	if len(names) == 0 {
		return
	}
	name := names[which%uint(len(names))]
	content, err := os.ReadFile(name)
	if err != nil || len(content) == 0 {
		return
	}
	switch at := where % uint(len(content)); how {
	case 0:
		err = os.WriteFile(name, content[:at], 0o666)
	case 1:
		content[at] ^= 1
		err = os.WriteFile(name, content, 0o666)
	case 2:
		err = os.Remove(name)
	case 3:
		err = os.WriteFile(strings.TrimSuffix(name, ".piece")+"again.piece", content, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestFailuresAndResumesNeverChangeTheAnswer(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "checkpoint")
	rapid.Check(t, func(t *rapid.T) {
		defer os.RemoveAll(folder)
		clean, name := drawCorpus(t), rapid.SampledFrom(jobNames).Draw(t, "job")
		for attemptsLeft := rapid.IntRange(1, 3).Draw(t, "failures"); attemptsLeft >= 0; attemptsLeft-- {
			c, f := clean, &fuse{err: rapid.SampledFrom([]error{errStopped, syscall.EIO, syscall.ENOSPC}).Draw(t, "error")}
			ranks, options := drawSettings(t)
			options.Checkpoint = folder
			options.CheckpointEvery = rapid.SampledFrom([]time.Duration{0, time.Hour, time.Hour}).Draw(t, "every")
			if f.left.Store(rapid.Int64Range(0, 100).Draw(t, "fuse")); attemptsLeft > 0 {
				c.beforeSplit, c.beforeRange = func(int) error { return f.check() }, func(string) error { return f.check() }
				options.CreateSpillFile = func(folder string) (sortpartition.SpillFile, error) {
					file, err := runs.CreateSpillFile(folder)
					return failingFile{file, f}, err
				}
			}
			got, err := c.run(context.Background(), name, ranks, options)
			if err == nil {
				if _, err := os.Stat(folder); got != c.want(name) || !errors.Is(err, os.ErrNotExist) {
					t.Fatalf("got %.200q, want %.200q; the checkpoint folder: %v", got, c.want(name), err)
				}
				return
			}
			if attemptsLeft == 0 || !strings.Contains(err.Error(), f.err.Error()) {
				t.Fatalf("failed with %v, for the injected %v", err, f.err)
			}
			if rapid.Bool().Draw(t, "damaged") {
				damage(t, folder)
			}
		}
	})
}

func TestAStoppedJobKeepsEveryFinishedSplit(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	var mapped atomic.Int64
	c := corpus{Numbered: 300, perSplit: 20, different: 500, beforeSplit: func(int) error {
		if mapped.Add(1) == 100 {
			stop(errStopped)
		}
		return nil
	}}
	options := Options{Checkpoint: t.TempDir(), CheckpointEvery: time.Hour, Report: filepath.Join(t.TempDir(), "report.json")}
	if _, err := c.run(ctx, rankingJob, 3, options); fault.KindOf(err) != fault.Retry {
		t.Fatalf("the first run gave %v", err)
	}
	first := mapped.Load()
	got, err := c.run(t.Context(), rankingJob, 2, options)
	if err != nil || got != c.want(rankingJob) || mapped.Load() != 300 {
		t.Fatalf("%d splits were mapped in all, want 300 and the right answer (%v)", mapped.Load(), err)
	}
	if r := harness.ReadReport(t, options.Report); r.ResumedBytes != first*1000 || r.InputBytes != 300_000 {
		t.Errorf("resumed %d of %d bytes, after %d splits", r.ResumedBytes, r.InputBytes, first)
	}
}

// stopWhileWriting leaves a checkpoint that holds both stages of the ranking job.
func stopWhileWriting(t *testing.T, c corpus, options Options) {
	t.Helper()
	c.beforeRange = func(stage string) error {
		if stage == "writing" {
			return errStopped
		}
		return nil
	}
	if _, err := c.run(t.Context(), rankingJob, 1, options); fault.KindOf(err) != fault.Retry {
		t.Fatalf("the first run gave %v", err)
	}
}

func withoutEarlierStages(c corpus) corpus {
	redone := errors.New("a finished stage was done again")
	c.beforeSplit = func(int) error { return redone }
	c.beforeRange = func(stage string) error { return map[string]error{"ranking": redone}[stage] }
	return c
}

func TestFinishedStagesAreKept(t *testing.T) {
	c, options := corpus{Numbered: 10, perSplit: 20, different: 500}, Options{Checkpoint: t.TempDir()}
	stopWhileWriting(t, c, options)
	if got, err := withoutEarlierStages(c).run(t.Context(), rankingJob, 5, options); err != nil || got != c.want(rankingJob) {
		t.Errorf("got %.100q (%v)", got, err)
	}
}

func TestAChangedJobIsNeverMixedIn(t *testing.T) {
	window := "5"
	c, options := corpus{Numbered: 10, perSplit: 20, different: 500}, Options{Checkpoint: t.TempDir()}
	options.Identity = func(int) map[string]string { return map[string]string{"options": window} }
	stopWhileWriting(t, c, options)
	saved := len(savedFiles(options.Checkpoint))
	window = "6"
	if _, err := c.run(t.Context(), rankingJob, 2, options); err == nil || !strings.Contains(err.Error(), "differs in its options") {
		t.Errorf("with other options, got %v", err)
	}
	if left := len(savedFiles(options.Checkpoint)); left != saved || saved == 0 {
		t.Errorf("%d of %d files are left", left, saved)
	}
}

func TestTwoJobsCannotShareACheckpoint(t *testing.T) {
	options := Options{Checkpoint: t.TempDir()}
	other, err := checkpoint.Open(t.Context(), cluster.Alone(), checkpoint.Options{Path: options.Checkpoint})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	if _, err := (corpus{}).run(t.Context(), rankingJob, 2, options); err == nil || !strings.Contains(err.Error(), "another running job") {
		t.Errorf("got %v", err)
	}
}
