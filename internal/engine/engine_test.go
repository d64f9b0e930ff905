package engine

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/harness"
)

func drawCorpus(t *rapid.T) corpus {
	return corpus{
		Numbered: Numbered(rapid.IntRange(0, 30).Draw(t, "splits")), seed: rapid.Uint64().Draw(t, "seed"),
		perSplit:  rapid.SampledFrom([]int{1, 20, 400}).Draw(t, "perSplit"),
		different: rapid.SampledFrom([]int{1, 30, 1_000_000}).Draw(t, "different"),
	}
}

func drawSettings(t *rapid.T) (ranks int, options Options) {
	return rapid.IntRange(1, 9).Draw(t, "ranks"), Options{
		Threads: rapid.IntRange(1, 3).Draw(t, "threads"),
		Memory:  rapid.SampledFrom([]memory.Size{1, 100 << 10, 64 << 20}).Draw(t, "memory"),
	}
}

func TestOneAnswerUnderAnySettings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, name := drawCorpus(t), rapid.SampledFrom(jobNames).Draw(t, "job")
		ranks, options := drawSettings(t)
		if got, err := c.run(context.Background(), name, ranks, options); err != nil || got != c.want(name) {
			t.Fatalf("got %.200q (%v), want %.200q", got, err, c.want(name))
		}
	})
}

func TestManyRunsAndRanges(t *testing.T) {
	c := corpus{Numbered: 40, perSplit: 1500, different: 1_000_000}
	for _, name := range jobNames {
		for _, options := range []Options{{Memory: 1}, {Memory: 64 << 20, Threads: 3}} {
			if got, err := c.run(t.Context(), name, 2, options); err != nil || got != c.want(name) {
				t.Errorf("%s with %v: the answer is wrong (%v)", name, options.Memory, err)
			}
		}
	}
}

func TestAStageNeedsAnIDOfItsOwn(t *testing.T) {
	c := corpus{Numbered: 3, perSplit: 5, different: 10}
	nothing := func(*Task, *Records) error { return nil }
	for name, work := range map[string]Work{
		"Map":  func(j *Job) error { c.counted(j); return c.counted(j).Each(2, nothing) },
		"Then": func(j *Job) error { return c.counted(j).Then(1, Order{}, nothing).Each(2, nothing) },
		"Each": func(j *Job) error { return c.counted(j).Each(1, nothing) },
		"zero": func(j *Job) error { return c.counted(j).Each(0, nothing) },
	} {
		err := RunInProcess(t.Context(), 2, Options{}, work)
		if err == nil || !strings.Contains(err.Error(), "give each stage its own") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestASlowRankLeavesItsSplitsToOthers(t *testing.T) {
	// Split 1 is rank 1's first, and ends only when every other split has started.
	const splits = 200
	started := make(chan struct{}, splits)
	c := corpus{Numbered: splits, perSplit: 3, different: 10, beforeSplit: func(split int) error {
		for started <- struct{}{}; split == 1 && len(started) < splits; {
			runtime.Gosched()
		}
		return nil
	}}
	path := filepath.Join(t.TempDir(), "report.json")
	if _, err := c.run(t.Context(), rankingJob, 4, Options{Threads: 1, Report: path}); err != nil {
		t.Fatal(err)
	}
	r := harness.ReadReport(t, path)
	if _, words, total := c.tally(); r.PerRank[1].InputBytes != 1000 || r.InputBytes != splits*1000 ||
		r.OutputRecords != int64(len(words)) || r.Counters["words"] != int64(total) {
		t.Errorf("the report is %+v", r)
	}
}

func TestAFailureOnOneRankIsLoggedOnce(t *testing.T) {
	for want, fail := range map[string]func() error{
		"bad record":     func() error { return errors.New("bad record") },
		"panic: no luck": func() error { panic("no luck") },
	} {
		var log bytes.Buffer
		c := corpus{Numbered: 50, perSplit: 5, different: 10, beforeSplit: func(split int) error {
			if split == 3 {
				return fail()
			}
			return nil
		}}
		got, err := c.run(t.Context(), rankingJob, 5, Options{Log: zerolog.New(zerolog.SyncWriter(&log))})
		failures := slices.DeleteFunc(strings.Split(log.String(), "\n"), func(line string) bool { return !strings.Contains(line, `"error"`) })
		if got != "" || err == nil || len(failures) != 1 || !strings.Contains(failures[0], want) || !strings.Contains(failures[0], `"rank":3`) {
			t.Errorf("got %q and %v, and the failures %q", got, err, failures)
		}
	}
}
