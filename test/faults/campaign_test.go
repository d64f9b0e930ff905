//go:build faults

// Package faults breaks real jobs under real MPI. It needs root, for network
// namespaces and small disks; make test-faults runs it.
package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

var (
	rounds = flag.Int("rounds", 8, "how many jobs to break")
	seed   = flag.Uint64("seed", 1, "what chooses the jobs, faults and moments")
)

const (
	ranks        = 4 // rank k is on host k+1
	stallTimeout = 4 * time.Second
	// longestEnding bounds the time from a fault to the job's end. Ending a job after
	// a cut takes 4 s, and the rest is for a busy machine. A hang takes minutes.
	longestEnding = stallTimeout + 16*time.Second
)

// How a round can turn out.
const (
	resumed      = "resumed"
	nothingSaved = "nothing saved yet"
	tooLate      = "too late to matter"
)

var (
	faults = []string{"kill", "freeze", "cut", "terminate"}
	jobs   = [][]string{
		{"count", "corpus", "--sort", "count"},
		{"cooccur", "corpus", "--window", "2", "--min-count", "3", "--measure", "pmi"},
		{"series", "table.csv", "--key", "sensor", "--order", "time"},
	}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeInputs(t *testing.T) (folder string) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	check(t, os.Mkdir(filepath.Join(folder, "corpus"), 0o777))
	for document := range 60 {
		var text []byte
		for range 8000 {
			text = fmt.Appendf(text, "w%x ", random.IntN(1+random.IntN(1+random.IntN(400_000))))
		}
		check(t, os.WriteFile(filepath.Join(folder, "corpus", strconv.Itoa(document)), text, 0o666))
	}
	table := []byte("sensor,time,value\n")
	for row := range 400_000 {
		table = fmt.Appendf(table, "s%d,%d,%d\n", random.IntN(50), random.IntN(100_000), row)
	}
	check(t, os.WriteFile(filepath.Join(folder, "table.csv"), table, 0o666))
	return folder
}

// cleanRun is a job's right answer, and how long each phase took.
type cleanRun struct {
	answer string
	phases map[string]float64
}

// round is one job, broken once.
type round struct {
	job, victim, resumeRanks int
	fault, phase             string
	visit                    int     // a job of several stages enters a phase more than once
	moment                   float64 // as a fraction of the phase
}

func draw(number int) round {
	random := rand.New(rand.NewPCG(*seed, uint64(number)))
	r := round{
		job: random.IntN(len(jobs)), victim: random.IntN(ranks), resumeRanks: 1 + random.IntN(6), visit: 1 + random.IntN(2),
		fault: faults[number%len(faults)], phase: report.Phases[number%len(report.Phases)], moment: random.Float64(),
	}
	if r.phase == report.PhaseList || jobs[r.job][0] == "series" {
		r.visit = 1
	}
	if r.fault == "cut" {
		r.victim = 1 + random.IntN(ranks-1) // mpirun itself is on rank 0's host
	}
	return r
}

func TestCampaign(t *testing.T) {
	inputs, clean := writeInputs(t), make([]cleanRun, len(jobs))
	for i, job := range jobs {
		path := filepath.Join(t.TempDir(), "report.json")
		clean[i].answer = harness.Command{Dir: inputs, Ranks: ranks, Args: slices.Concat(job, []string{"--report", path})}.Output(t)
		clean[i].phases = harness.ReadReport(t, path).PerRank[0].Phases
	}
	c := campaign{inputs: inputs, clean: clean, outcomes: map[string]int{}, slowest: map[string]time.Duration{}}
	c.play(t, *rounds)
	// A fault may come before anything is saved, or after the result is whole. Such
	// a round says nothing about resuming, so others are played in its place.
	wanted := (*rounds + 1) / 2
	for c.resumed < wanted && c.played < 3**rounds && !t.Failed() {
		c.play(t, wanted-c.resumed)
	}
	t.Logf("seed %d; outcomes: %v; longest time from a fault to the job's end: %v", *seed, c.outcomes, c.slowest)
	if c.resumed < wanted {
		t.Errorf("%d of %d rounds resumed from saved work, want %d", c.resumed, c.played, wanted)
	}
}

// campaign is the rounds so far.
type campaign struct {
	inputs string
	clean  []cleanRun
	played int

	mutex    sync.Mutex
	resumed  int
	outcomes map[string]int
	slowest  map[string]time.Duration
}

// play plays some more rounds, side by side.
func (c *campaign) play(t *testing.T, count int) {
	t.Run("rounds", func(t *testing.T) {
		for range count {
			r := draw(c.played)
			name := fmt.Sprintf("%d %s rank %d in %s of %s", c.played, r.fault, r.victim, r.phase, jobs[r.job][0])
			c.played++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				outcome, took := r.play(t, c.inputs, c.clean[r.job])
				c.mutex.Lock()
				defer c.mutex.Unlock()
				c.outcomes[r.fault+", "+outcome]++
				c.slowest[r.fault] = max(c.slowest[r.fault], took.Round(100*time.Millisecond))
				if outcome == resumed {
					c.resumed++
				}
			})
		}
	})
}

func (r round) play(t *testing.T, inputs string, clean cleanRun) (outcome string, took time.Duration) {
	hosts, folder := harness.NewHosts(t), t.TempDir()
	result, saved, reported := filepath.Join(folder, "result.tsv"), filepath.Join(folder, "saved"), filepath.Join(folder, "report.json")
	args := slices.Concat(jobs[r.job], []string{"-o", result, "--memory", "16M", "--checkpoint", saved, "--checkpoint-every", "20ms"})
	command := hosts.On(1, harness.MPIRun(t), slices.Concat(
		[]string{"-np", strconv.Itoa(ranks), "--hostfile", hosts.Hostfile, "--map-by", "node", "--bind-to", "none", harness.Worker(t)},
		args, []string{"--stall-timeout", stallTimeout.String(), "--progress", "--log-format", "json"})...)
	command.Dir = inputs
	process := command.Start(t)
	process.Await("the phase", func() bool { return r.isDue(process.Stderr()) })
	victim := workerOn(t, hosts, r.victim+1)
	time.Sleep(time.Duration(r.moment * clean.phases[r.phase] / 2 * float64(time.Second)))
	r.strike(hosts, victim)
	struck := time.Now()
	if r.fault == "cut" || r.fault == "freeze" {
		// Once the other ranks have finished and left, only mpirun could notice.
		process.Await("an outcome", func() bool { return strings.Contains(process.Stderr(), `"error"`) || exists(result) })
		if exists(result) {
			r.heal(hosts, victim)
		}
	}
	ended := process.Wait()
	took = time.Since(struck)
	if took > longestEnding {
		t.Errorf("the job ended %v after the fault:\n%s", took, ended.Stderr)
	}

	written, err := os.ReadFile(result)
	if err == nil && string(written) != clean.answer || err != nil && ended.Status == 0 {
		t.Fatalf("exit status %d, with a wrong output (%v):\n%s", ended.Status, err, ended.Stderr)
	}
	if err == nil {
		return tooLate, took
	}
	r.checkMessage(t, ended.Stderr)
	for host := 1; host <= ranks; host++ {
		process.Await("the ranks to leave", func() bool { return workerOn(t, hosts, host) == 0 })
	}
	files, err := filepath.Glob(filepath.Join(saved, "*.piece"))
	check(t, err)
	harness.Command{Dir: inputs, Ranks: r.resumeRanks, Args: append(args, "--report", reported)}.Output(t)
	if written, err = os.ReadFile(result); err != nil || string(written) != clean.answer {
		t.Fatalf("the resumed job's output differs from the clean run's (%v)", err)
	}
	if harness.ReadReport(t, reported).ResumedBytes == 0 {
		if len(files) > 0 {
			t.Errorf("the checkpoint held %d files, and spared no work", len(files))
		}
		return nothingSaved, took
	}
	return resumed, took
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isDue reports whether the job has come to the round's phase, or past it.
func (r round) isDue(log string) bool {
	visits, last := 0, ""
	for _, rest := range strings.Split(log, `"phase":"`)[1:] {
		phase, _, _ := strings.Cut(rest, `"`)
		if phase == r.phase && phase != last {
			visits++
		}
		last = phase
	}
	return visits >= r.visit || last == report.PhaseWrite || strings.Contains(log, `"error"`)
}

func (r round) strike(hosts *harness.Hosts, victim int) {
	signal := map[string]syscall.Signal{"kill": syscall.SIGKILL, "freeze": syscall.SIGSTOP, "terminate": syscall.SIGTERM}[r.fault]
	if r.fault == "cut" {
		hosts.Cut(r.victim + 1)
	} else if victim != 0 {
		_ = syscall.Kill(victim, signal) // it may just have finished
	}
}

func (r round) heal(hosts *harness.Hosts, victim int) {
	if r.fault == "cut" {
		hosts.Mend(r.victim + 1)
	} else if victim != 0 {
		_ = syscall.Kill(victim, syscall.SIGCONT)
	}
}

// checkMessage demands one error that names the victim. A killed rank is named
// by mpirun, which then stops the others.
func (r round) checkMessage(t *testing.T, log string) {
	host := fmt.Sprint("host", r.victim+1)
	failures := strings.Count(log, `"level":"error"`)
	named := failures == 1 && strings.Contains(log, fmt.Sprintf(`"rank":%d,"host":%q`, r.victim, host))
	if r.fault == "kill" {
		named = failures <= 1 && strings.Contains(log, host)
	}
	if !named {
		t.Errorf("rank %d on %s is not named, once:\n%s", r.victim, host, log)
	}
}

// workerOn returns the id of the worker's process on a host, or 0.
func workerOn(t *testing.T, hosts *harness.Hosts, host int) int {
	for _, id := range hosts.Processes(host) {
		if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", id)); program == harness.Worker(t) {
			return id
		}
	}
	return 0
}
