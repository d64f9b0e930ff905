//go:build cuda

package gpu

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	"gorgonia.org/cu"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

// These tests run the worker and worker-cuda that lie beside the test program.
// With -short, which an emulated GPU needs, the inputs are small.

func sized(short, full int) int {
	if testing.Short() {
		return short
	}
	return full
}

func worker(t testing.TB, ranks int, args ...string) harness.Command {
	return harness.Command{Program: besideTests(t, "worker"), Ranks: ranks, Args: args, Env: []string{"OMPI_MCA_pml=ob1"}}
}

func writeFile(t testing.TB, path string, write func(w *bufio.Writer)) string {
	file := must(os.Create(path))(t)
	buffered := bufio.NewWriterSize(file, 1<<20)
	write(buffered)
	check(t, buffered.Flush())
	check(t, file.Close())
	return path
}

func tempFile(t testing.TB, write func(w *bufio.Writer)) string {
	return writeFile(t, filepath.Join(t.TempDir(), "input.txt"), write)
}

func tempText(t testing.TB, text string) string {
	return tempFile(t, func(w *bufio.Writer) { _, _ = w.WriteString(text) })
}

// digest runs a job, and returns a hash of its output and its report.
func digest(t testing.TB, command harness.Command) (xxh3.Uint128, report.Report) {
	t.Helper()
	output, run, _ := timedDigest(t, command)
	return output, run
}

func timedDigest(t testing.TB, command harness.Command) (xxh3.Uint128, report.Report, time.Duration) {
	t.Helper()
	folder := t.TempDir()
	defer os.RemoveAll(folder)
	result, reportPath := filepath.Join(folder, "result.tsv"), filepath.Join(folder, "report.json")
	command.Args = append(slices.Clone(command.Args), "-o", result, "--report", reportPath)
	start := time.Now()
	command.Output(t)
	elapsed := time.Since(start)

	run := harness.ReadReport(t, reportPath)
	file := must(os.Open(result))(t)
	defer file.Close()
	hash := xxh3.New()
	must(io.Copy(hash, file))(t)
	return hash.Sum128(), run, elapsed
}

// compareModes demands the CPU's bytes from both GPU modes, alone and at many ranks.
func compareModes(t *testing.T, args ...string) (want xxh3.Uint128, records int64) {
	want, onCPU := digest(t, worker(t, harness.Alone, args...))
	for _, ranks := range []int{harness.Alone, sized(2, 8)} {
		for mode, counter := range map[string]string{"--gpu=sum": "gpu_cells", "--gpu=full": "gpu_bytes"} {
			got, run := digest(t, worker(t, ranks, append(args, mode)...))
			if got != want {
				t.Errorf("%s at %d ranks differs from the CPU", mode, ranks)
			}
			if run.Counters[counter] == 0 {
				t.Errorf("%s at %d ranks did not use the GPU", mode, ranks)
			}
		}
	}
	return want, onCPU.OutputRecords
}

func awkwardFolder(t *testing.T, size int) string {
	folder := t.TempDir()
	for name, text := range awkwardTexts(size) {
		if name != "bytes" {
			check(t, os.WriteFile(filepath.Join(folder, name), text, 0o666))
		}
	}
	return folder
}

func TestCountEqualsTheCPUs(t *testing.T) {
	awkward := func(t *testing.T) string { return awkwardFolder(t, sized(200<<10, 20<<20)) }
	for name, arguments := range map[string]func(t *testing.T) []string{
		"speeches":  func(t *testing.T) []string { return []string{harness.Corpus(t, "speeches")} },
		"languages": func(t *testing.T) []string { return []string{harness.Corpus(t, "languages")} },
		"case and stop words": func(t *testing.T) []string {
			return []string{"--keep-case", "--stopwords", tempText(t, "the\nof\n"), "--top=900", harness.Corpus(t, "speeches")}
		},
		"random bytes": func(t *testing.T) []string {
			random := rand.New(rand.NewPCG(7, 8))
			return []string{tempFile(t, func(w *bufio.Writer) {
				// Without a start like this, the file is refused as not being text.
				_, _ = w.WriteString(strings.Repeat("some text\n", 10_000))
				for range sized(300<<10, 20<<20) {
					_ = w.WriteByte(byte(random.Uint32()))
				}
			})}
		},
		"checkpoints": func(t *testing.T) []string {
			saved := filepath.Join(t.TempDir(), "saved")
			return []string{harness.Corpus(t, "speeches"), "--split-size=64K", "--checkpoint", saved, "--checkpoint-every=0"}
		},
		"buffer edges":  func(t *testing.T) []string { return []string{awkward(t)} },
		"little memory": func(t *testing.T) []string { return []string{awkward(t), "--memory=256M"} },
	} {
		t.Run(name, func(t *testing.T) { compareModes(t, append([]string{"count"}, arguments(t)...)...) })
	}
}

func distinctWords(t testing.TB, words int64) string {
	return tempFile(t, func(w *bufio.Writer) {
		for k := range words {
			_, _ = w.Write(append(strconv.AppendInt(w.AvailableBuffer(), k*7919%words, 36), '\n'))
		}
	})
}

func TestFiftyMillionDistinctWords(t *testing.T) {
	words := int64(sized(200_000, 50_000_000))
	if _, records := compareModes(t, "count", distinctWords(t, words)); records != words {
		t.Errorf("found %d words, want %d", records, words)
	}
}

func TestOneWordMoreThan2To32Times(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads 8.7 GB")
	}
	const perCopy, copies = 1 << 25, 129
	input := tempText(t, strings.Repeat("a a a a\n", perCopy/4))
	want := xxh3.HashString128(fmt.Sprintf("a\t%d\n", perCopy*copies))
	args := []string{"count", input, fmt.Sprint("--copies=", copies)}
	if got, _ := compareModes(t, args...); got != want {
		t.Error("the count is wrong")
	}
	// With one thread, a single slot on the device passes 2^32.
	if got, _ := digest(t, worker(t, harness.Alone, append(args, "--gpu=full", "--threads=1")...)); got != want {
		t.Error("one thread's count is wrong")
	}
}

func TestSumEqualsTheCPUs(t *testing.T) {
	to := fmt.Sprint("--to=", sized(50_000, 3_000_000_000))
	for _, formula := range []string{"sqrt(i)", "(-1)^(i+1)/i"} {
		want := worker(t, harness.Alone, "sum", formula, to).Output(t)
		for _, ranks := range []int{harness.Alone, sized(2, 8)} {
			if got := worker(t, ranks, "sum", formula, to, "--gpu=full").Output(t); got != want {
				t.Errorf("%s at %d ranks is %s, want %s", formula, ranks, got, want)
			}
		}
	}
	expect(t, worker(t, 2, "sum", "1/(i-777)", "--to=1e4", "--gpu=sum"), 1, "i = 777 is not finite")
}

// expect demands an exit status, and a message that is printed once.
func expect(t *testing.T, command harness.Command, status int, message string) string {
	t.Helper()
	result := command.Run(t)
	if result.Status != status || strings.Count(result.Stderr, message) != 1 || status != 0 && result.Stdout != "" {
		t.Errorf("%q: got %+v, want status %d and %q once", command.Args, result, status, message)
	}
	return result.Stdout
}

func with(command harness.Command, environment ...string) harness.Command {
	command.Env = append(command.Env, environment...)
	return command
}

func TestJobsWithNoGPUPathSaySo(t *testing.T) {
	input := tempText(t, "one two two")
	for _, args := range [][]string{
		{"count", "--words=uax29"}, {"count", "--language=fr", "--ngram=2"}, {"cooccur", "--window=0"}, {"cooccur", "--node=two"},
	} {
		args = append(args, input)
		want := worker(t, harness.Alone, args...).Output(t)
		if got := expect(t, worker(t, harness.Alone, append(args, "--gpu=full")...), 0, "has no GPU path"); got != want {
			t.Errorf("%q gave %q, want %q", args, got, want)
		}
	}
}

func TestRanksGoRoundTheDevices(t *testing.T) {
	device(t)
	count := must(cu.NumDevices())(t)
	for rank := range count + 1 {
		if name := must(Open(rank))(t).Name(); !strings.HasSuffix(name, fmt.Sprintf("(device %d)", rank%count)) {
			t.Errorf("rank %d of a host with %d devices took %s", rank, count, name)
		}
	}
}

const anySize = "RANKFOLD_GPU_BREAK_EVEN=0"

func TestWithoutADevice(t *testing.T) {
	input := tempText(t, "one two two")
	const hidden, reason = "CUDA_VISIBLE_DEVICES=", "no GPU is visible"
	for _, ranks := range []int{harness.Alone, 3} {
		expect(t, with(worker(t, ranks, "count", input, "--gpu=full"), hidden), 1, reason)
		expect(t, with(worker(t, ranks, "sum", "i", "--to=9", "--gpu=sum"), hidden), 1, reason)
		if got := expect(t, with(worker(t, ranks, "count", input, "--gpu"), hidden, anySize), 0, reason); got != "one\t1\ntwo\t2\n" {
			t.Errorf("auto gave %q", got)
		}
	}
}

func TestAutoMixesRanksWithAndWithoutAGPU(t *testing.T) {
	input := tempText(t, strings.Repeat("It is a truth, universally acknowledged.\n", 1<<16))
	args := []string{"count", input, fmt.Sprint("--copies=", sized(8, 1000))}
	want := worker(t, harness.Alone, args...).Output(t)

	// Rank 1 runs a worker that has no worker-cuda beside it.
	plain := filepath.Join(t.TempDir(), "worker")
	check(t, os.WriteFile(plain, must(os.ReadFile(besideTests(t, "worker")))(t), 0o777))
	const choose = `program=$0; [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ] && program=$PLAIN; exec "$program" "$@"`
	command := with(worker(t, 2, append([]string{"-c", choose, besideTests(t, "worker"), "--gpu"}, args...)...), anySize, "PLAIN="+plain)
	command.Program = "sh"
	got := command.Run(t)
	if got.Stdout != want || !strings.Contains(got.Stderr, "running on the GPU") || !strings.Contains(got.Stderr, "on the CPU: there is no worker-cuda") {
		t.Errorf("got %+v", got)
	}
}
