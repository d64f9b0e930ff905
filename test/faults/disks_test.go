//go:build faults

package faults

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func smallDisk(t *testing.T) string {
	disk := t.TempDir()
	check(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=128k"))
	t.Cleanup(func() { check(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	return disk
}

// wantFailure demands one message, with its host, and the earlier output as it was.
func wantFailure(t *testing.T, command harness.Command, result, pattern string, meanwhile func(*harness.Process)) {
	t.Helper()
	check(t, os.WriteFile(result, []byte("earlier"), 0o666))
	command.Ranks, command.Args = 3, append(command.Args, "-o", result)
	process := command.Start(t)
	if meanwhile != nil {
		meanwhile(process)
	}
	ended := process.Wait()
	if !regexp.MustCompile(`error: rank \d on \S+: .*`+pattern).MatchString(ended.Stderr) || strings.Count(ended.Stderr, "error: ") != 1 || ended.Status != 1 {
		t.Errorf("exit status %d, want 1 and one message like %q:\n%s", ended.Status, pattern, ended.Stderr)
	}
	beside, _ := os.ReadDir(filepath.Dir(result))
	if content, _ := os.ReadFile(result); string(content) != "earlier" || len(beside) != 1 {
		t.Errorf("the output holds %.20q, in a folder with %v", content, beside)
	}
}

func TestFullDisks(t *testing.T) {
	inputs := writeInputs(t)
	count := func(args ...string) harness.Command {
		return harness.Command{Dir: inputs, Args: slices.Concat([]string{"count", "corpus"}, args)}
	}
	result := filepath.Join(t.TempDir(), "result.tsv")
	disk := smallDisk(t)
	wantFailure(t, count("--memory", "1M", "--tmp", disk), result, "spill file in "+disk+": no space left.*--tmp", nil)
	disk = smallDisk(t)
	wantFailure(t, count(), filepath.Join(disk, "result.tsv"), disk+".*no space left", nil)
	disk = smallDisk(t)
	wantFailure(t, count("--copies", "100000", "--checkpoint", disk, "--checkpoint-every", "1ms"), result, disk+": no space left", nil)
}

func TestAnInputThatChangesDuringTheRun(t *testing.T) {
	for _, change := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 10) }} {
		inputs := writeInputs(t)
		endless := harness.Command{Dir: inputs, Args: []string{"count", "corpus", "--copies", "100000", "--progress"}}
		wantFailure(t, endless, filepath.Join(t.TempDir(), "result.tsv"), "corpus/7", func(process *harness.Process) {
			process.AwaitStderr("map: ")
			check(t, change(filepath.Join(inputs, "corpus", "7")))
		})
	}
}

func TestALowOpenFileLimit(t *testing.T) {
	inputs, failed := writeInputs(t), false
	want := harness.Command{Dir: inputs, Args: []string{"corpus"}}.Output(t)
	for _, limit := range []string{"8", "9", "10", "32"} { // Go itself does not start with fewer
		script := `ulimit -n "$1" && exec "$0" corpus --memory 1M --checkpoint saved`
		ended := harness.Command{Dir: inputs, Program: "sh", Args: []string{"-c", script, harness.Worker(t), limit}}.Run(t)
		if ended.Status == 0 && ended.Stdout == want {
			continue
		}
		if failed = true; limit == "32" || ended.Status != 1 || strings.Count(ended.Stderr, "\n") != 1 || !strings.Contains(ended.Stderr, "ulimit -n") {
			t.Errorf("with %s files: exit status %d:\n%.500s", limit, ended.Status, ended.Stderr)
		}
	}
	if !failed {
		t.Error("no limit was low enough to matter")
	}
}
