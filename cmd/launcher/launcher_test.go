package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	harness.Scripts(t, "testdata", "cmd/launcher")
}

func launcherCommand(t *testing.T, dir string, args ...string) harness.Command {
	harness.Worker(t)
	return harness.Command{Program: harness.Launcher(t), Args: args, Dir: dir}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
}

func readFile(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

func processStatus(id int) string { return readFile("/proc", strconv.Itoa(id)+"/stat") }

func isRunning(id int) bool {
	status := processStatus(id)
	return status != "" && !strings.Contains(status, ") Z ")
}

func isSuspended(id int) bool { return strings.Contains(processStatus(id), ") T ") }

// startSleepers starts ranks that only wait, and returns their process ids.
func startSleepers(t *testing.T, ranks int) (job *harness.Process, ids []int) {
	dir := t.TempDir()
	job = launcherCommand(t, dir, "run", "-n", strconv.Itoa(ranks), "--program", "sh", "--", "-c", "echo $$ >>ranks; exec sleep 600").Start(t)
	job.Await("the ranks", func() bool { return strings.Count(readFile(dir, "ranks"), "\n") == ranks })
	for word := range strings.FieldsSeq(readFile(dir, "ranks")) {
		id, _ := strconv.Atoi(word)
		ids = append(ids, id)
	}
	return job, ids
}

func send(t *testing.T, job *harness.Process, signal os.Signal) {
	t.Helper()
	if err := job.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func TestSuspensionReachesTheRanks(t *testing.T) {
	t.Parallel()
	for _, ranks := range []int{1, 2} {
		t.Run(strconv.Itoa(ranks), func(t *testing.T) {
			t.Parallel()
			if ranks > 1 && !strings.Contains(harness.Output(t, harness.Alone, "--version"), "Open MPI") {
				t.Skip("only Open MPI can suspend ranks")
			}
			job, ids := startSleepers(t, ranks)
			ids = append(ids, job.Pid)
			send(t, job, syscall.SIGTSTP)
			for _, id := range ids {
				job.Await("the suspension", func() bool { return isSuspended(id) })
			}
			send(t, job, syscall.SIGCONT)
			job.Await("the resumption", func() bool { return !slices.ContainsFunc(ids, isSuspended) })
		})
	}
}

func TestInterruptedJobNamesTheUsersSignal(t *testing.T) {
	t.Parallel()
	job := launcherCommand(t, t.TempDir(), "run", "--", "sum", "sqrt(i)", "--to", "1e15", "--threads", "1", "--progress").Start(t)
	job.AwaitStderr("map")
	send(t, job, os.Interrupt)
	if result := job.Wait(); result.Status != 1 || !strings.Contains(result.Stderr, "stopped by SIGINT") {
		t.Errorf("%+v", result)
	}
}

func TestNoRankOutlivesTheLauncher(t *testing.T) {
	t.Parallel()
	harness.MPIRun(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			job, ids := startSleepers(t, 3)
			send(t, job, signal)
			if result := job.Wait(); signal == syscall.SIGINT && (result.Status != 1 || !strings.Contains(result.Stderr, "interrupted")) {
				t.Errorf("%+v", result)
			}
			job.Await("the end of the ranks", func() bool { return !slices.ContainsFunc(ids, isRunning) })
		})
	}
}

func TestInterruptedExperimentKeepsItsRuns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "a.txt"), "one two")
	job := launcherCommand(t, dir, "scale", "--ranks", "1", "--repeat", "100000", "-o", "out", "--", "count", "a.txt").Start(t)
	job.AwaitStderr("run 2 of")
	send(t, job, os.Interrupt)
	if result := job.Wait(); result.Status != 1 {
		t.Errorf("%+v", result)
	}
	if table := readFile(dir, "out/results.csv"); !strings.Contains(table, "\n1,1,1,2,7,") {
		t.Errorf("results.csv:\n%s", table)
	}
	if !strings.Contains(readFile(dir, "out/report.html"), "unfinished") {
		t.Error("the page does not say that it is unfinished")
	}
}
