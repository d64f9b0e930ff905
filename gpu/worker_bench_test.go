//go:build cuda

package gpu

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

// The whole command is timed by the wall clock, as the median of three runs. A long one runs once.
const runs, longSeconds = 3, 5

type timing struct {
	seconds, mapSeconds float64
	peakBytes           int64
	output              xxh3.Uint128
}

func measure(b *testing.B, command harness.Command) timing {
	var timings []timing
	for len(timings) == 0 || len(timings) < runs && timings[0].seconds < longSeconds {
		output, run, elapsed := timedDigest(b, command)
		rank := run.PerRank[0]
		timings = append(timings, timing{elapsed.Seconds(), rank.Phases[report.PhaseMap], rank.PeakRSSBytes, output})
	}
	slices.SortFunc(timings, func(x, y timing) int { return cmp.Compare(x.seconds, y.seconds) })
	return timings[len(timings)/2]
}

// compare prints a row with the seconds of each mode.
func compare(b *testing.B, row string, ranks int, args []string, modes ...string) {
	fmt.Printf("%-44s", row)
	var want xxh3.Uint128
	for _, mode := range modes {
		got := measure(b, with(worker(b, ranks, append(args, "--gpu="+mode)...), "OMPI_MCA_hwloc_base_binding_policy=none"))
		if want = cmp.Or(want, got.output); got.output != want {
			b.Errorf("%s: --gpu=%s gives another answer", row, mode)
		}
		fmt.Printf("  %s %.2f s (map %.2f s, %d MB)", mode, got.seconds, got.mapSeconds, got.peakBytes/1e6)
	}
	fmt.Println()
}

// grown returns the files of one form of the corpus that testdata/grow.sh makes.
func grown(b *testing.B, form string) []string {
	files := must(filepath.Glob(filepath.Join(os.Getenv("RANKFOLD_GROWN"), form, "0*")))(b)
	if len(files) == 0 {
		b.Skip("RANKFOLD_GROWN names no folder that grow.sh has filled")
	}
	return files
}

// onGrown compares modes on the first so many files of a form, or on all.
func onGrown(b *testing.B, job, form string, count int, modes ...string) {
	files := grown(b, form)
	files = files[:cmp.Or(count, len(files))]
	compare(b, fmt.Sprintf("%s, %d of %s", job, len(files), form), harness.Alone, append(strings.Fields(job), files...), modes...)
}

func BenchmarkWords(b *testing.B) {
	onGrown(b, "count", "text", 0, "off", "full", "sum")
	onGrown(b, "count", "jsonl", 0, "off", "full", "sum")
	onGrown(b, "count", "parquet", 0, "off", "full")
}

func BenchmarkSorting(b *testing.B) {
	onGrown(b, "count --ngram=3 --top=100", "jsonl", 0, "off", "full")
	onGrown(b, "count --ngram=10 --top=100", "jsonl", 0, "off", "full")
	onGrown(b, "count --documents", "jsonl", 0, "off", "full")
	onGrown(b, "count --ngram=3", "jsonl", 25, "off", "full")
	onGrown(b, "count --by-document", "jsonl", 8, "off", "full")
	onGrown(b, "cooccur", "jsonl", 17, "off", "full")
}

// BenchmarkAuto takes sizes on either side of where a GPU starts to pay.
func BenchmarkAuto(b *testing.B) {
	for _, c := range []struct {
		job, form string
		counts    []int
	}{
		{"count", "text", []int{1, 36, 44}},
		{"count", "jsonl", []int{44}},
		{"count", "parquet", []int{30, 44}},
		{"count --ngram=3 --top=100", "jsonl", []int{4, 6}},
		{"count --ngram=10 --top=100", "jsonl", []int{4, 6}},
		{"count --ngram=3", "jsonl", []int{3, 4}},
		{"count --documents", "jsonl", []int{5, 7}},
		{"count --by-document", "jsonl", []int{8, 12}},
		{"cooccur", "jsonl", []int{1, 2}},
	} {
		for _, count := range c.counts {
			onGrown(b, c.job, c.form, count, "off", "full", "auto")
		}
	}
}

func BenchmarkRanks(b *testing.B) {
	for _, ranks := range []int{2, 8} {
		compare(b, fmt.Sprintf("count text at %d ranks", ranks), ranks, append([]string{"count"}, grown(b, "text")...), "full")
	}
}

// BenchmarkOtherInputs counts inputs that leave more of the work to the CPU.
func BenchmarkOtherInputs(b *testing.B) {
	count := func(b *testing.B, row string, args ...string) {
		compare(b, row, harness.Alone, append([]string{"count"}, args...), "off", "full", "auto")
	}
	b.Run("distinct", func(b *testing.B) { count(b, "50 million distinct words", distinctWords(b, 50e6)) })
	for _, language := range []string{"russian", "chinese"} {
		b.Run(language, func(b *testing.B) {
			unit := must(os.ReadFile(harness.Corpus(b, "languages", language+".txt")))(b)
			count(b, "6 GB of "+language, "--copies=120", tempText(b, strings.Repeat(string(unit), 50e6/len(unit))))
		})
	}
}

func BenchmarkSumCommand(b *testing.B) {
	for _, to := range []string{"1e8", "2e9", "3e9", "5e9", "2e10"} {
		compare(b, "sqrt(i) to "+to, harness.Alone, []string{"sum", "sqrt(i)", "--to", to}, "off", "full", "auto")
	}
	compare(b, "i^-1.1 to 1e9", harness.Alone, []string{"sum", "i^-1.1", "--to", "1e9"}, "off", "full", "auto")
}
