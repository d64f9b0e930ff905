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

// grown returns the files of one form of the corpus that docs/gpu.md describes.
func grown(b *testing.B, form string) []string {
	files := must(filepath.Glob(filepath.Join(os.Getenv("RANKFOLD_GROWN"), form, "0*")))(b)
	if len(files) < 100 {
		b.Skipf("RANKFOLD_GROWN names no folder with 100 files in %s", form)
	}
	return files
}

// BenchmarkCountCommand counts grown text in the page cache.
func BenchmarkCountCommand(b *testing.B) {
	count := func(files []string, flags ...string) []string { return slices.Concat([]string{"count"}, flags, files) }
	b.Run("words", func(b *testing.B) {
		for _, form := range []string{"text", "jsonl", "parquet"} {
			compare(b, "words of "+form, harness.Alone, count(grown(b, form)), "off", "full")
			fmt.Printf("only reading it: %.2f s\n", readSeconds(b, grown(b, form)))
		}
	})
	b.Run("auto", func(b *testing.B) {
		for _, c := range []struct {
			form  string
			flags []string
			files []int
		}{
			{"text", nil, []int{1, 20, 26, 40}},
			{"jsonl", []string{"--ngram=3", "--top=100"}, []int{2, 3, 4}},
			{"jsonl", []string{"--ngram=3"}, []int{1, 2}},
		} {
			for _, files := range c.files {
				row := fmt.Sprint(files, " of ", c.form, c.flags)
				compare(b, row, harness.Alone, count(grown(b, c.form)[:files], c.flags...), "off", "full", "auto")
			}
		}
	})
	b.Run("ngrams", func(b *testing.B) {
		files := grown(b, "jsonl")
		compare(b, "top trigrams", harness.Alone, count(files, "--ngram=3", "--top=100"), "off", "full")
		compare(b, "top 10-grams", harness.Alone, count(files, "--ngram=10", "--top=100"), "off", "full")
		compare(b, "all trigrams of 30 files", harness.Alone, count(files[:30], "--ngram=3"), "off", "full")
	})
	b.Run("ranks", func(b *testing.B) {
		for _, ranks := range []int{2, 8} {
			compare(b, fmt.Sprintf("words at %d ranks", ranks), ranks, count(grown(b, "text")), "off", "full")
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
