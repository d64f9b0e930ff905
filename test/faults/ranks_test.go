//go:build faults

package faults

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

const (
	stallTimeout = 4 * time.Second
	// longestEnding bounds the time from a fault to the job's end. Ending a job after
	// a cut takes 4 s, and the rest is for a busy machine. A hang takes minutes.
	longestEnding = stallTimeout + 16*time.Second
)

// breakRank kills, freezes, cuts off or terminates one of the ranks on four hosts.
func (r round) breakRank(t *testing.T, a attempt) string {
	hosts := harness.NewHosts(t)
	command := hosts.On(1, harness.MPIRun(t), slices.Concat(
		[]string{"-np", strconv.Itoa(ranks), "--hostfile", hosts.Hostfile, "--map-by", "node", "--bind-to", "none"},
		[]string{harness.Worker(t)}, a.args, []string{"--stall-timeout", stallTimeout.String(), "--progress"})...)
	command.Dir = a.inputs
	process := command.Start(t)
	process.Await("the phase", func() bool { return r.isDue(process.Stderr()) })
	victim := workerOn(t, hosts, r.victim+1)
	time.Sleep(time.Duration(r.moment * a.clean.phases[r.phase] / 2 * float64(time.Second)))
	r.strike(hosts, victim)
	struck := time.Now()
	if r.fault == "cut" || r.fault == "freeze" {
		// Once the other ranks have finished and left, only mpirun could notice.
		process.Await("an outcome", func() bool { return strings.Contains(process.Stderr(), `"error"`) || exists(a.result) })
		if exists(a.result) {
			r.heal(hosts, victim)
		}
	}
	ended := process.Wait()
	if took := time.Since(struck); took > longestEnding {
		t.Errorf("the job ended %v after the fault:\n%s", took, ended.Stderr)
	}
	if a.isWhole(t, ended) {
		return tooLate
	}
	r.checkMessage(t, ended.Stderr)
	for host := 1; host <= ranks; host++ {
		process.Await("the ranks to leave", func() bool { return workerOn(t, hosts, host) == 0 })
	}
	return a.resumeUnchanged(t, r.resumeRanks)
}

// flipBit damages one of the messages between the ranks.
func (r round) flipBit(t *testing.T, a attempt) string {
	message := 1 + int(r.moment*float64(a.clean.messages))
	ended := a.underShim(t, fmt.Sprintf("RANKFOLD_SHIM_FLIP=%d:%d:%d", r.victim, message, r.where)).Run(t)
	if a.isWhole(t, ended) {
		return tooLate
	}
	demandOneError(t, ended, "arrived damaged")
	return a.resumeUnchanged(t, r.resumeRanks)
}

func (a attempt) underShim(t *testing.T, setting string) harness.Command {
	line := slices.Concat([]string{"LD_PRELOAD=" + a.shim, setting, harness.Worker(t)}, a.args)
	return harness.Command{Program: "env", Ranks: ranks, Dir: a.inputs, Args: line}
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
