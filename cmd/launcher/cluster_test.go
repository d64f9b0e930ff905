//go:build cluster

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

// site is a working folder with a small corpus and its right counts.
type site struct {
	environment   []string // of the launcher on the hosts, as NAME=VALUE
	launcherFlags []string
	t             *testing.T
	dir, counts   string
}

func newSite(t *testing.T) site {
	s := site{t: t, dir: t.TempDir()}
	for document := range 8 {
		var text strings.Builder
		for i := range 20000 + document {
			fmt.Fprintf(&text, "w%d ", i*i%(997+document))
		}
		writeFile(t, s.path(fmt.Sprintf("corpus/%d.txt", document)), text.String())
	}
	s.counts = harness.Output(t, harness.Alone, "count", s.path("corpus"))
	return s
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) in(command harness.Command) harness.Command {
	command.Dir = s.dir
	return command
}

func (s site) wantCounts(got string) {
	s.t.Helper()
	if got != s.counts {
		s.t.Errorf("the counts differ from one rank's: %d bytes against %d", len(got), len(s.counts))
	}
}

func (s site) report() report.Report {
	s.t.Helper()
	return harness.ReadReport(s.t, s.path("report.json"))
}

func (s site) wantHosts(want string) {
	s.t.Helper()
	var hosts []string
	for _, rank := range s.report().PerRank {
		hosts = append(hosts, rank.Host)
	}
	if got := strings.Join(hosts, " "); got != want {
		s.t.Errorf("the ranks ran on %s, want %s", got, want)
	}
}

// slowJob returns a job that saves all the time, and cannot end before release
// is called: its mapper waits at the word "gate", in the last split.
func (s site) slowJob() (args []string, atGate func() bool, release func()) {
	writeFile(s.t, s.path("gated/1.txt"), strings.Repeat("early\n", 1000))
	writeFile(s.t, s.path("gated/2.txt"), "gate\n")
	writeFile(s.t, s.path("mapper"), `#!/bin/sh
while read -r word; do
	if [ "$word" = gate ]; then : >reached; until [ -e released ]; do sleep 0.1; done; fi
	echo "$word"
done`)
	return []string{"stream", "-input", "gated", "-output", "out", "-mapper", "./mapper", "-reducer", "uniq -c", "-numReduceTasks", "1",
			"--checkpoint", "saved", "--checkpoint-every", "100ms", "--report", "report.json"},
		func() bool { _, err := os.Stat(s.path("reached")); return err == nil },
		func() { writeFile(s.t, s.path("released"), "") }
}

func (s site) wantSlowJobsResult() {
	s.t.Helper()
	if got := strings.Fields(readFile(s.dir, "out/part-00000")); !slices.Equal(got, []string{"1000", "early", "1", "gate"}) {
		s.t.Errorf("the result is %q", got)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// onHosts returns four hosts, and a maker of launcher commands on the first.
func (s site) onHosts() (*harness.Hosts, func(command string, args ...string) harness.Command) {
	hosts := harness.NewHosts(s.t)
	return hosts, func(command string, args ...string) harness.Command {
		launcher := []string{harness.Launcher(s.t), command, "--hostfile", hosts.Hostfile}
		return s.in(hosts.On(1, "env", slices.Concat(s.environment, launcher, s.launcherFlags, args)...))
	}
}

func TestClusterHostfile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	hosts, launcher := s.onHosts()
	s.wantCounts(launcher("run", "-n", "6", "--", "count", "corpus", "--report", "report.json").Output(t))
	s.wantHosts("host1 host1 host2 host2 host3 host4")

	launcher("run", "--", "count", "corpus", "-o", "counts.tsv").Output(t)
	s.wantCounts(readFile(s.dir, "counts.tsv"))

	// PBS makes a job's TMPDIR only on its first node.
	writeFile(t, filepath.Join(hosts.Disk(1), "pbs.1", "other"), "")
	tmp := hosts.Local + "/pbs.1"
	launcher("doctor", "--tmp", tmp).Output(t)
	s.wantCounts(launcher("run", "--tmp", tmp, "--", "count", "corpus").Output(t))
	wantText(t, launcher("run", "--tmp", "mistyped", "--", "count", "corpus").Run(t).Stderr, "--tmp needs a folder")
	if _, err := os.Stat(s.path("mistyped")); err == nil {
		t.Error("a rank made the mistyped folder")
	}

	launcher("scale", "--hosts", "1,4", "--repeat", "1", "--cache", "cold", "-o", "scaling", "--", "count", "corpus").Output(t)
	wantText(t, readFile(s.dir, "scaling/results.csv"), "\n1,1,1,1,", "\n4,4,1,1,")
	wantText(t, readFile(s.dir, "scaling/report.html"), "share the cores of 1 machine")
}

func TestClusterLocalInputs(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	hosts, launcher := s.onHosts()
	for document := range 8 {
		// Names repeat from host to host, and the last host has nothing.
		writeFile(t, filepath.Join(hosts.Disk(1+document%3), "shard", strconv.Itoa(document/3)), readFile(s.dir, fmt.Sprintf("corpus/%d.txt", document)))
	}
	writeFile(t, filepath.Join(hosts.Disk(4), "shard", "empty"), "")
	result := launcher("run", "-n", "6", "--", "count", "--local-inputs", hosts.Local+"/shard", "-o", hosts.Local+"/out/").Run(t)
	if result.Status != 0 || result.Stderr != "" {
		t.Fatalf("%+v", result)
	}
	joined := ""
	for host := 1; host <= 4; host++ {
		parts, _ := filepath.Glob(filepath.Join(hosts.Disk(host), "out", "part-*"))
		if len(parts) == 0 {
			t.Errorf("host%d wrote no part", host)
		}
		for _, part := range parts {
			joined += readFile("", part)
		}
	}
	s.wantCounts(joined)

	wantText(t, launcher("run", "--", "count", "--local-inputs", "corpus", "--top", "1").Run(t).Stderr, "warning", "cop")
}

func TestClusterCleansEachHostsShardAgainstOneTestSet(t *testing.T) {
	t.Parallel()
	hosts, launcher := newSite(t).onHosts()
	const leaked, other = `{"text":"one two three four five six seven eight"}` + "\n", `{"text":"nine"}` + "\n"
	writeFile(t, filepath.Join(hosts.Disk(1), "test.jsonl"), leaked)
	for host := 1; host <= 4; host++ {
		writeFile(t, filepath.Join(hosts.Disk(host), "shard", "a.jsonl"), strings.Repeat(other+leaked, host))
	}
	rows := launcher("run", "-n", "6", "--", "overlap", "--local-inputs", "--against", hosts.Local+"/test.jsonl",
		hosts.Local+"/shard", "--clean", hosts.Local+"/cleaned/").Output(t)
	if want := "test.jsonl:1\t1\t1\t1\t10\t"; strings.Count(rows, "\n") != 2 || !strings.Contains(rows, want) {
		t.Errorf("got %q, want one row with %q", rows, want)
	}
	for host := 1; host <= 4; host++ {
		if got := readFile(hosts.Disk(host), "cleaned/a.jsonl"); got != strings.Repeat(other, host) {
			t.Errorf("host%d kept %q", host, got)
		}
	}
}

func TestClusterDoctor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	hosts, launcher := s.onHosts()
	wantText(t, launcher("doctor", "corpus").Output(t), "A small job ran with 4 ranks on 4 hosts", "No problem found")

	worker := readFile("", harness.Worker(t))
	writeFile(t, filepath.Join(hosts.Disk(1), "worker"), worker)
	writeFile(t, filepath.Join(hosts.Disk(1), "input"), "four")
	writeFile(t, filepath.Join(hosts.Disk(2), "worker"), worker+"changed")
	writeFile(t, filepath.Join(hosts.Disk(2), "input"), "seven b")
	for host := 1; host <= 4; host++ {
		writeFile(t, filepath.Join(hosts.Disk(host), "alike"), fmt.Sprint("word", host/4))
	}
	wantText(t, launcher("doctor", hosts.Local+"/alike").Run(t).Stdout,
		"on host4: "+hosts.Local+"/alike holds other bytes", "--local-inputs")
	wantText(t, launcher("run", "--", "count", hosts.Local+"/alike").Run(t).Stderr,
		hosts.Local+"/alike on host4 differs", "--local-inputs")
	writeFile(t, filepath.Join(hosts.Disk(4), "alike"), "word0")
	wantText(t, launcher("run", "--", "count", hosts.Local+"/alike", "--copies", "9").Output(t), "word0\t9")
	hosts.Cut(4)
	result := launcher("doctor", "--program", hosts.Local+"/worker", hosts.Local+"/input").Run(t)
	wantText(t, result.Stdout,
		"on host2: "+hosts.Local+"/worker differs", "on host2: "+hosts.Local+"/input is a file of 7 bytes there",
		"on host3: "+hosts.Local+"/worker is missing", "on host3: "+hosts.Local+"/input is missing",
		"on host4: cannot start a process: ssh: connect to host host4")
	wantText(t, result.Stderr, "found 5 problems")
}

func TestClusterRetriesWithoutALostHost(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	hosts, launcher := s.onHosts()
	args, atGate, release := s.slowJob()
	job := launcher("run", slices.Concat([]string{"--retries", "1", "--"}, args, []string{"--stall-timeout", "15s"})...).Start(t)
	job.Await("the gate", atGate)
	hosts.Cut(3)
	job.AwaitStderr("leaving out host3")
	release()
	if result := job.Wait(); result.Status != 0 {
		t.Fatalf("%+v", result)
	}
	s.wantSlowJobsResult()
	s.wantHosts("host1 host2 host4")
}

func TestClusterInterruptLeavesNoRank(t *testing.T) {
	t.Parallel()
	newSite(t).interrupt(harness.Worker(t))
}

func (s site) interrupt(worker string) {
	t := s.t
	hosts, launcher := s.onHosts()
	args, atGate, _ := s.slowJob()
	job := launcher("run", append([]string{"--program", worker, "--"}, args...)...).Start(t)
	job.Await("the gate", atGate)
	send(t, job, os.Interrupt)
	if result := job.Wait(); result.Status != 1 || !strings.Contains(result.Stderr, "stopped by SIGINT; run the same command again") {
		t.Errorf("status %d\n%.2000s", result.Status, result.Stderr)
	}
	for host := 1; host <= 4; host++ {
		job.Await(fmt.Sprint("an idle host", host), func() bool { return !slices.ContainsFunc(hosts.Processes(host), isRunning) })
	}
}

var linkingForMPICH sync.Mutex

// mpichWorker builds the worker as `make MPICC=mpicc.mpich` does. The tests share it.
func mpichWorker(t *testing.T) string {
	linkingForMPICH.Lock()
	defer linkingForMPICH.Unlock()
	worker := filepath.Join(harness.Root(t), "build", "test", "mpich", "worker")
	build := exec.Command("scripts/with-mpi.sh",
		"go", "build", "-buildvcs=false", "-ldflags=-w", "-o", worker, "./cmd/worker")
	build.Dir, build.Env = harness.Root(t), append(os.Environ(), "MPICC=mpicc.mpich")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return worker
}

func TestClusterMPICH(t *testing.T) {
	t.Parallel()
	s, worker := newSite(t), mpichWorker(t)
	_, onHosts := s.onHosts()
	s.wantCounts(onHosts("run", "--program", worker, "--", "count", "corpus", "--report", "report.json").Output(t))
	s.wantHosts("host1 host2 host3 host4")
	wantText(t, s.report().MPI, "MPICH")
	s.interrupt(worker)

	// This mpirun reports a dead rank on standard output.
	diesOnce := `[ "$PMI_RANK" = 0 ] || exit 0; cat; mkdir died && kill -KILL $$; echo result`
	if got := launcherCommand(t, s.dir, "run", "-n", "2", "--retries", "1", "--mpirun", "mpirun.mpich", "--program", "sh", "--", "-c", diesOnce).Output(t); got != "result\n" {
		t.Errorf("the output is %q", got)
	}

	wantText(t, launcherCommand(t, s.dir, "run", "-n", "2", "--program", worker, "--mpirun", "mpirun.openmpi").Run(t).Stderr, "was built for MPICH")
	wantText(t, launcherCommand(t, s.dir, "doctor", "--program", worker, "--mpirun", "mpirun.openmpi").Run(t).Stdout, "was built for MPICH", "cure: load MPICH")
	if result := s.in(harness.Command{Program: worker, Ranks: 2, Args: []string{"count", "corpus"}}).Run(t); result.Status == 0 || result.Stdout != "" {
		t.Errorf("unconnected ranks ran: status %d", result.Status)
	}

	slurm := harness.NewSlurm(t)
	s.wantCounts(s.in(slurm(harness.Launcher(t), "submit", "--wait", "--ranks-per-node", "2", "--",
		"run", "--mpirun", "srun", "--program", worker, "--", "count", "corpus")).Output(t))
}

func TestClusterSlurm(t *testing.T) {
	t.Parallel()
	s, slurm := newSite(t), harness.NewSlurm(t)
	submit := func(args ...string) string {
		return s.in(slurm(harness.Launcher(t), append([]string{"submit", "--wait"}, args...)...)).Output(t)
	}
	for _, starter := range []string{"mpirun", "srun"} {
		s.wantCounts(submit("--ranks-per-node", "2", "--cores-per-node", "6", "--partition", "main", "--",
			"run", "--mpirun", starter, "--", "count", "corpus", "--report", "report.json"))
		if r := s.report(); r.Ranks != 2 || r.PerRank[1].Threads != 3 || r.JobID == "" {
			t.Errorf("under %s: %+v", starter, r)
		}
	}
	submit("--", "scale", "--ranks", "1,2", "--repeat", "1", "-o", "scaling", "--", "count", "corpus")
	wantText(t, readFile(s.dir, "scaling/results.csv"), "\n2,1,1,1,")

	if err := os.Symlink(harness.Launcher(t), s.path("launcher")); err != nil {
		t.Fatal(err)
	}
	s.in(slurm("sbatch", "--wait", "--nodes=1", filepath.Join(harness.Root(t), "scripts", "job.slurm"))).Output(t)
	s.wantCounts(readFile(s.dir, "counts.tsv"))
}

func TestClusterSlurmRequeuesAtItsWarning(t *testing.T) {
	t.Parallel()
	s, slurm := newSite(t), harness.NewSlurm(t)
	args, atGate, release := s.slowJob()
	job := s.in(slurm(harness.Launcher(t), append([]string{"submit", "--wait", "--ranks-per-node", "2", "--"}, args...)...)).Start(t)
	job.Await("the gate", atGate)
	slurm("scancel", "--batch", "--signal=USR1", "1").Output(t)
	job.Await("the requeue", func() bool {
		time.Sleep(200 * time.Millisecond) // each question starts several processes
		return strings.Contains(slurm("scontrol", "show", "job", "1").Output(t), "Restarts=1")
	})
	release()
	if result := job.Wait(); result.Status != 0 {
		t.Fatalf("%+v", result)
	}
	s.wantSlowJobsResult()
}
