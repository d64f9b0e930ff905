package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata", "cmd/launcher") }

func launcher(t *testing.T, dir string, args ...string) harness.Command {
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

func isRunning(id int) bool {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	return err == nil && !strings.Contains(string(status), ") Z ")
}

func TestNoRankOutlivesTheLauncher(t *testing.T) {
	harness.MPIRun(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			job := launcher(t, dir, "run", "-n", "3", "--program", "sh", "--", "-c", "echo $$ >>ranks; exec sleep 600").Start(t)
			job.Await("three ranks", func() bool { return strings.Count(readFile(dir, "ranks"), "\n") == 3 })
			if err := job.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if result := job.Wait(); signal == syscall.SIGINT && (result.Status != 1 || !strings.Contains(result.Stderr, "interrupted")) {
				t.Errorf("%+v", result)
			}
			for word := range strings.FieldsSeq(readFile(dir, "ranks")) {
				id, _ := strconv.Atoi(word)
				job.Await("the end of rank "+word, func() bool { return !isRunning(id) })
			}
		})
	}
}

func TestInterruptedExperimentKeepsItsRuns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "a.txt"), "one two")
	job := launcher(t, dir, "scale", "--ranks", "1", "--repeat", "100000", "-o", "out", "--", "count", "a.txt").Start(t)
	job.AwaitStderr("run 2 of")
	if err := job.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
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
