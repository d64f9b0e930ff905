//go:build cuda

package gpu

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

// The whole command is timed by the wall clock, as the median of this many runs.
const runs = 3

type timing struct {
	seconds, mapSeconds float64
	peakBytes           int64
	output              xxh3.Uint128
}

func measure(b *testing.B, command harness.Command) timing {
	timings := make([]timing, runs)
	for k := range timings {
		output, run, elapsed := timedDigest(b, command)
		timings[k] = timing{elapsed.Seconds(), run.PerRank[0].Phases[report.PhaseMap], run.PerRank[0].PeakRSSBytes, output}
	}
	slices.SortFunc(timings, func(x, y timing) int { return cmp.Compare(x.seconds, y.seconds) })
	return timings[runs/2]
}

// compare prints a row with the seconds of each mode, and returns their timings.
func compare(b *testing.B, row string, ranks int, args []string, modes ...string) (timings []timing) {
	fmt.Printf("%-32s", row)
	for _, mode := range modes {
		command := with(worker(b, ranks, append(args, "--gpu="+mode)...), "OMPI_MCA_hwloc_base_binding_policy=none")
		got := measure(b, command)
		if timings = append(timings, got); got.output != timings[0].output {
			b.Errorf("%s: --gpu=%s gives another answer", row, mode)
		}
		fmt.Printf("  %s %.3f s (map %.2f s, %d MB)", mode, got.seconds, got.mapSeconds, got.peakBytes/1e6)
	}
	fmt.Println()
	return timings
}

// inParallel calls do for each file, on all cores.
func inParallel(b *testing.B, files []string, do func(path string) error) {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, path := range files {
		group.Go(func() error { return do(path) })
	}
	check(b, group.Wait())
}

// readSeconds is the best time in which all cores can merely read the files.
func readSeconds(b *testing.B, files []string) (best float64) {
	var seconds []float64
	for _, size := range []int{128 << 10, 256 << 10, 1 << 20} {
		start := time.Now()
		inParallel(b, files, func(path string) error {
			file, err := os.Open(path)
			for buffer := make([]byte, size); err == nil; {
				_, err = file.Read(buffer)
			}
			if errors.Is(err, io.EOF) {
				return file.Close()
			}
			return err
		})
		seconds = append(seconds, time.Since(start).Seconds())
	}
	return slices.Min(seconds)
}

// BenchmarkCountCommand counts up to 20 GB of prose in the page cache.
func BenchmarkCountCommand(b *testing.B) {
	text, folder := prose(b), b.TempDir()
	files := make([]string, 20e9/int64(len(text)))
	for k := range files {
		files[k] = filepath.Join(folder, fmt.Sprint(k))
	}
	inParallel(b, files, func(path string) error { return os.WriteFile(path, text, 0o666) })
	syscall.Sync()
	count := func(files ...string) []string { return append([]string{"count"}, files...) }

	b.Run("all", func(b *testing.B) {
		reading := readSeconds(b, files)
		timings := compare(b, "20 GB", harness.Alone, count(folder), "off", "full", "auto", "sum")
		off, full := timings[0], timings[1]
		// A second pass costs only what the steady state does.
		twice := compare(b, "the same, twice", harness.Alone, append(count(folder), "--copies=2"), "off", "full")
		offPass, fullPass := twice[0].mapSeconds-off.mapSeconds, twice[1].mapSeconds-full.mapSeconds
		gigabytes := float64(len(files)*len(text)) / 1e9
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(gigabytes/reading, "read-GB/s")
		b.ReportMetric(gigabytes/fullPass, "steady-GB/s")
		b.ReportMetric(offPass/fullPass, "steady-x-cpu")
		b.ReportMetric(off.seconds/full.seconds, "command-x-cpu")
	})
	b.Run("sizes", func(b *testing.B) {
		for _, c := range []struct{ threads, megabytes int }{{0, 40}, {0, 1e3}, {0, 4e3}, {0, 6e3}, {2, 400}, {2, 800}} {
			threads := cmp.Or(c.threads, runtime.NumCPU())
			args := append(count(files[:max(1, c.megabytes*1e6/len(text))]...), fmt.Sprint("--threads=", threads))
			compare(b, fmt.Sprintf("%d MB, %d threads", c.megabytes, threads), harness.Alone, args, "off", "full", "auto")
		}
	})
	b.Run("ranks", func(b *testing.B) {
		for _, ranks := range []int{2, 8} {
			compare(b, fmt.Sprintf("20 GB, %d ranks", ranks), ranks, count(folder), "off", "full", "auto")
		}
	})
	b.Run("cpu-scaling", func(b *testing.B) {
		for ranks := 1; ranks <= runtime.NumCPU(); ranks *= 2 {
			compare(b, fmt.Sprintf("4 GB, %d ranks of 1 thread", ranks), ranks, append(count(files[:len(files)/5]...), "--threads=1"), "off")
		}
	})
}

// BenchmarkOtherInputs counts inputs that leave more of the work to the CPU.
func BenchmarkOtherInputs(b *testing.B) {
	count := func(b *testing.B, row string, args ...string) {
		compare(b, row, harness.Alone, append([]string{"count"}, args...), "off", "full", "auto")
	}
	b.Run("gzip", func(b *testing.B) {
		count(b, "4 GB, gzipped", "--copies=100", tempFile(b, func(w *bufio.Writer) {
			compressor := must(gzip.NewWriterLevel(w, gzip.BestSpeed))(b)
			must(compressor.Write(prose(b)))(b)
			check(b, compressor.Close())
		}))
	})
	b.Run("distinct", func(b *testing.B) { count(b, "50 million distinct words", distinctWords(b, 50e6)) })
	for _, language := range []string{"russian", "chinese", "thai"} {
		b.Run(language, func(b *testing.B) {
			unit := must(os.ReadFile(harness.Corpus(b, "languages", language+".txt")))(b)
			count(b, "6 GB of "+language, "--copies=120", tempText(b, strings.Repeat(string(unit), 50e6/len(unit))))
		})
	}
}

func BenchmarkSumCommand(b *testing.B) {
	for _, to := range []string{"1e8", "5e9", "2e10"} {
		compare(b, "sqrt(i) to "+to, harness.Alone, []string{"sum", "sqrt(i)", "--to", to}, "off", "full", "auto")
	}
	compare(b, "i^-1.1 to 1e9", harness.Alone, []string{"sum", "i^-1.1", "--to", "1e9"}, "off", "full", "auto")
}
