// Package pipeline tests what every job shares, on the real worker.
package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// alphabets makes a document in each of eight scripts, of very different sizes.
func alphabets(t *testing.T) string {
	folder := t.TempDir()
	for document, first := range []rune("aαаաאاकก") {
		var text strings.Builder
		for word := range 4000 * (document + 1) {
			for rest := word + 1; rest > 0; rest /= 16 {
				text.WriteRune(first + rune(rest%16))
			}
			text.WriteByte(' ')
		}
		check(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(document)), []byte(text.String()), 0o666))
	}
	return folder
}

func withReport(t *testing.T, ranks int, args ...string) (rows string, r report.Report) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	rows = harness.Output(t, ranks, append(args, "--report", path)...)
	return rows, harness.ReadReport(t, path)
}

func TestRanksReceiveEvenlyWhateverTheAlphabet(t *testing.T) {
	_, r := withReport(t, 8, "count", alphabets(t))
	var total int64
	for _, rank := range r.PerRank {
		total += rank.ReceivedRecords
	}
	for _, rank := range r.PerRank {
		if share := float64(8*rank.ReceivedRecords) / float64(total); share < 0.95 || share > 1.05 {
			t.Errorf("rank %d received %.2f of the mean", rank.Rank, share)
		}
	}
}

func TestSpillsChangeNothingAndLeaveNothing(t *testing.T) {
	corpus, tmp := alphabets(t), t.TempDir()
	got, r := withReport(t, 2, "count", "--sort", "count", corpus, "--memory", "1M", "--tmp", tmp)
	left, err := os.ReadDir(tmp)
	check(t, err)
	if got != harness.Output(t, harness.Alone, "count", "--sort", "count", corpus) || r.PerRank[1].SpilledBytes == 0 || len(left) > 0 {
		t.Errorf("got %d bytes after spilling %d, and %v is left", len(got), r.PerRank[1].SpilledBytes, left)
	}
}

func TestSpillingToMemoryEarnsAWarning(t *testing.T) {
	if mounts, _ := os.ReadFile("/proc/mounts"); !strings.Contains(string(mounts), " /dev/shm tmpfs ") {
		t.Skip("this machine has no tmpfs at /dev/shm")
	}
	result := harness.Run(t, harness.Alone, "count", alphabets(t), "--memory", "1M", "--tmp", "/dev/shm")
	if result.Status != 0 || strings.Count(result.Stderr, "/dev/shm is memory") != 1 {
		t.Errorf("exit status %d:\n%s", result.Status, result.Stderr)
	}
}

func TestSixtyFourRanks(t *testing.T) {
	corpus := alphabets(t)
	if harness.Output(t, 64, "count", corpus) != harness.Output(t, harness.Alone, "count", corpus) {
		t.Error("the counts differ from one rank's")
	}
}

func TestASignalSavesWorkThatOnlyTheSameCommandTakesUp(t *testing.T) {
	folder, corpus := t.TempDir(), alphabets(t)
	saved := filepath.Join(folder, "saved")
	// So many copies never end, so the signal cannot come too late.
	args := []string{"count", corpus, "--copies", "100000", "--split-size", "4M", "--checkpoint", saved, "--progress"}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1} {
		before, _ := filepath.Glob(filepath.Join(saved, "*.piece"))
		process := harness.Command{Args: args}.Start(t)
		process.Await("work to be done", func() bool { return strings.Count(process.Stderr(), "map: ") > 2 })
		check(t, process.Signal(signal))
		result := process.Wait()
		after, _ := filepath.Glob(filepath.Join(saved, "*.piece"))
		if result.Status != 1 || len(after) <= len(before) || !strings.Contains(result.Stderr, "run the same command again") ||
			strings.Contains(result.Stderr, "resuming") != (len(before) > 0) {
			t.Fatalf("%v: exit status %d, %d pieces and then %d:\n%s", signal, result.Status, len(before), len(after), result.Stderr)
		}
	}

	refused := func(cause string, args ...string) {
		if result := harness.Run(t, harness.Alone, args...); result.Status != 1 || !strings.Contains(result.Stderr, "differs in its "+cause) {
			t.Errorf("with other %s: exit status %d:\n%s", cause, result.Status, result.Stderr)
		}
	}
	refused("options", append(args, "--keep-case")...)
	args[1] = alphabets(t)
	refused("input files", args...)
}

func TestAJobThatASignalStoppedFinishesWithTheRightCounts(t *testing.T) {
	corpus := alphabets(t)
	// A job that ends before the signal proves nothing, so try a longer one.
	for copies := 40; copies < 100_000; copies *= 4 {
		saved := filepath.Join(t.TempDir(), "saved")
		args := []string{"count", corpus, "--copies", fmt.Sprint(copies), "--threads", "1"}
		saving := slices.Concat(args, []string{"--checkpoint", saved, "--checkpoint-every", "1ms", "--progress"})
		process := harness.Command{Args: saving}.Start(t)
		process.Await("work to be saved", func() bool {
			files, _ := filepath.Glob(filepath.Join(saved, "*.piece"))
			return len(files) > 0 || strings.Contains(process.Stderr(), "done in")
		})
		_ = process.Signal(syscall.SIGTERM) // it may have ended
		if stopped := process.Wait(); stopped.Stdout != "" {
			continue
		}
		got, r := withReport(t, harness.Alone, saving...)
		if got != harness.Output(t, harness.Alone, args...) || r.ResumedBytes == 0 {
			t.Fatalf("the resumed job took up %d bytes of input, and its counts must be a clean run's", r.ResumedBytes)
		}
		if _, err := os.Stat(saved); err == nil {
			t.Error("the checkpoint outlasts the job")
		}
		if r.ResumedBytes < r.InputBytes {
			return
		}
	}
	t.Error("no signal came while the job was mapping")
}
