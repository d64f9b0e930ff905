//go:build faults

// Package faults breaks real jobs under real MPI. It needs root, for network
// namespaces and small disks; make test-faults runs it.
package faults

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

var (
	rounds = flag.Int("rounds", 8, "how many jobs to break")
	seed   = flag.Uint64("seed", 1, "what chooses the jobs, faults and moments")
	faults = flag.String("faults", "kill,damage,freeze,truncate,cut,vanish,terminate,flip", "the faults, taken in turn")
)

const (
	ranks           = 4 // rank k is on host k+1
	mostExtraRounds = 60
)

// How a round can turn out.
const (
	resumed      = "resumed"
	nothingSaved = "nothing saved yet"
	tooLate      = "too late to matter"
)

// Each job's second word is its input.
var jobs = [][]string{
	{"count", "shards", "--sort", "count", "--documents"},
	{"count", "shards", "--ngram", "3", "--top", "20"},
	{"cooccur", "shards", "--window", "2", "--min-count", "3", "--measure", "pmi"},
	{"cooccur", "shards", "--node", "w0,w1f", "--measure", "g2", "--top", "50"},
	{"dedup", "shards", "--near", "--ngram", "1", "--rows", "3"},
	{"merge", "results", "--sort", "count"},
	{"overlap", "shards", "--against", "shards/0[0-3].txt.gz", "--ngram", "2"},
	{"summary", "shards", "--group-field", "file"},
	{"find", "shards", "--phrase", "w1 *", "--phrase", "w2*", "--lines", "--sample", "500"},
	{"series", "table", "--key", "sensor", "--order", "time"},
}

// cleanRun is a job's right answer, how long each phase took, and the fewest
// messages that a rank sent.
type cleanRun struct {
	answer   string
	phases   map[string]float64
	messages int
}

// round is one job, broken once.
type round struct {
	job, victim, resumeRanks int
	fault, phase             string
	visit                    int     // a job of several stages enters a phase more than once
	moment                   float64 // as a fraction of the phase, the messages or the shards
	where                    int     // in a message or a shard
}

func draw(number int) round {
	random, kinds := rand.New(rand.NewPCG(*seed, uint64(number))), strings.Split(*faults, ",")
	r := round{
		job: random.IntN(len(jobs)), victim: random.IntN(ranks), resumeRanks: 1 + random.IntN(6),
		fault: kinds[number%len(kinds)], phase: report.Phases[random.IntN(len(report.Phases))],
		visit: 1 + random.IntN(2), moment: random.Float64(), where: random.IntN(1 << 24),
	}
	if r.fault == "cut" {
		r.victim = 1 + random.IntN(ranks-1) // mpirun itself is on rank 0's host
	}
	if r.fault != "truncate" && (r.phase == report.PhaseList || jobs[r.job][0] == "series") {
		r.visit = 1
	}
	return r
}

func TestCampaign(t *testing.T) {
	c := campaign{inputs: writeInputs(t), shim: harness.MPIShim(t), outcomes: map[string]int{}}
	for job := range jobs {
		c.clean = append(c.clean, c.runClean(t, job))
	}
	c.play(t, *rounds)
	// A fault may come before anything is saved, or after the result is whole. So a
	// short campaign may need more rounds before most have resumed.
	for 2*c.resumed <= c.played && c.played < *rounds+mostExtraRounds && !t.Failed() {
		c.play(t, c.played-2*c.resumed+1)
	}
	t.Logf("seed %d; %d of %d rounds resumed; outcomes: %v", *seed, c.resumed, c.played, c.outcomes)
	if 2*c.resumed <= c.played {
		t.Errorf("most rounds must resume from saved work")
	}
}

// campaign is the rounds so far.
type campaign struct {
	inputs, shim string
	clean        []cleanRun
	played       int

	mutex    sync.Mutex
	resumed  int
	outcomes map[string]int
}

func (c *campaign) runClean(t *testing.T, job int) cleanRun {
	a, log := c.newAttempt(t, job), filepath.Join(t.TempDir(), "log")
	a.underShim(t, "RANKFOLD_SHIM_LOG="+log).Output(t)
	clean := cleanRun{
		answer: harness.Command{Dir: c.inputs, Args: jobs[job]}.Output(t),
		phases: harness.ReadReport(t, a.report).PerRank[0].Phases, messages: math.MaxInt,
	}
	counts, err := os.ReadFile(log)
	check(t, err)
	for line := range strings.Lines(string(counts)) {
		var sent int
		_, err := fmt.Sscanf(line, "sent %d", &sent)
		check(t, err)
		clean.messages = min(clean.messages, sent)
	}
	return clean
}

// play plays some more rounds, as many at once as -parallel allows.
func (c *campaign) play(t *testing.T, count int) {
	t.Run("rounds", func(t *testing.T) {
		for range count {
			r := draw(c.played)
			name := fmt.Sprintf("%d %s %s", c.played, r.fault, strings.Join(jobs[r.job], " "))
			c.played++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				a := c.newAttempt(t, r.job)
				a.clean = c.clean[r.job]
				outcome := r.play(t, a)
				t.Logf("%s: %+v", outcome, r)
				c.mutex.Lock()
				defer c.mutex.Unlock()
				c.outcomes[r.fault+", "+outcome]++
				if outcome == resumed {
					c.resumed++
				}
			})
		}
	})
}

func (r round) play(t *testing.T, a attempt) (outcome string) {
	switch r.fault {
	case "damage", "truncate", "vanish":
		return r.breakShard(t, a)
	case "flip":
		return r.flipBit(t, a)
	}
	return r.breakRank(t, a)
}

// attempt is a job's command line, and its files.
type attempt struct {
	args                                []string
	inputs, shim, result, saved, report string
	clean                               cleanRun
}

func (c *campaign) newAttempt(t *testing.T, job int) attempt {
	folder := t.TempDir()
	a := attempt{
		inputs: c.inputs, shim: c.shim, result: filepath.Join(folder, "result.tsv"),
		saved: filepath.Join(folder, "saved"), report: filepath.Join(folder, "report.json"),
	}
	a.args = slices.Concat(jobs[job], []string{
		"-o", a.result, "--memory", "8M", "--checkpoint", a.saved, "--checkpoint-every", "20ms",
		"--report", a.report, "--log-format", "json",
	})
	return a
}

// isWhole reports whether the broken run wrote its result, which must then be right.
func (a attempt) isWhole(t *testing.T, ended harness.Result) bool {
	written, err := os.ReadFile(a.result)
	if err == nil && string(written) != a.clean.answer || err != nil && ended.Status == 0 {
		t.Fatalf("exit status %d, with a wrong output (%v):\n%s", ended.Status, err, ended.Stderr)
	}
	return err == nil
}

func demandOneError(t *testing.T, ended harness.Result, text string) {
	_, failure, _ := strings.Cut(ended.Stderr, `"level":"error"`)
	line, rest, _ := strings.Cut(failure, "\n")
	if !strings.Contains(line, text) || strings.Contains(rest, `"level":"error"`) {
		t.Errorf("want one error with %q:\n%s", text, ended.Stderr)
	}
}

func (a attempt) resume(t *testing.T, onRanks int, want string, flags ...string) (outcome string) {
	harness.Command{Dir: a.inputs, Ranks: onRanks, Args: slices.Concat(a.args, flags)}.Output(t)
	if written, err := os.ReadFile(a.result); err != nil || string(written) != want {
		t.Fatalf("the resumed job's output differs from a fresh run's (%v)", err)
	}
	if harness.ReadReport(t, a.report).ResumedBytes == 0 {
		return nothingSaved
	}
	return resumed
}

// resumeUnchanged also demands that whatever was saved is of use.
func (a attempt) resumeUnchanged(t *testing.T, onRanks int) (outcome string) {
	files, err := filepath.Glob(filepath.Join(a.saved, "*.piece"))
	check(t, err)
	outcome = a.resume(t, onRanks, a.clean.answer)
	if outcome == nothingSaved && len(files) > 0 {
		t.Errorf("the checkpoint held %d files, and spared no work", len(files))
	}
	return outcome
}
