package cooccur

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/report"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func TestMatchesTheReference(t *testing.T) {
	inaugurals, _ := filepath.Glob(filepath.Join(harness.Corpus(t, "speeches"), "*", "*-inaugural.txt"))
	cases := [][]string{
		append([]string{"--measure", "relative", "--min-count", "2", "--weight", "harmonic"}, inaugurals...),
		{"--measure", "ppmi", "--ordered", "--context", "paragraph", harness.Corpus(t, "wild", "gutenberg-alice-bom-crlf.txt")},
		{"--baskets", "--measure", "pmi", harness.Corpus(t, "wild", "baskets-groceries.csv")},
	}
	methods := [][]string{{"--method", "pairs"}, {"--method", "stripes"}, {"--buckets", "5"}}
	for i, args := range cases {
		t.Run(args[1], func(t *testing.T) {
			t.Parallel()
			args := append([]string{"cooccur"}, args...)
			alone := harness.Output(t, harness.Alone, args...)
			sameCells(t, alone, harness.Reference(t, args...))
			for j, ranks := range []int{1, 3, 8} {
				method := methods[(i+j)%len(methods)]
				if harness.Output(t, ranks, slices.Concat(args, method, []string{"--split-size", "4K"})...) != alone {
					t.Errorf("%v on %d ranks gives other bytes", method, ranks)
				}
			}
		})
	}
}

func mustRead(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestGloVeRecords(t *testing.T) {
	result := filepath.Join(t.TempDir(), "cells.bin")
	harness.Output(t, harness.Alone, "cooccur", "--weight", "harmonic", "--ordered", "--format", "glove", "-o", result, writeLines(t, [][]string{{"b", "a", "b"}}))
	type record struct {
		Left, Right int32
		Value       float64
	}
	want, _ := binary.Append(nil, binary.LittleEndian, []record{{1, 1, 0.5}, {1, 2, 1}, {2, 1, 1}})
	if got := mustRead(t, result); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
	if got := string(mustRead(t, result+".vocab")); got != "b 2\na 1\n" {
		t.Errorf("the vocabulary is %q", got)
	}
}

// reported runs cooccur, and returns its result and report.
func reported(t *testing.T, ranks int, args ...string) (result string, run report.Report) {
	t.Helper()
	folder := t.TempDir()
	resultPath, reportPath := filepath.Join(folder, "result"), filepath.Join(folder, "report")
	harness.Output(t, ranks, append([]string{"cooccur", "-o", resultPath, "--report", reportPath}, args...)...)
	return string(mustRead(t, resultPath)), harness.ReadReport(t, reportPath)
}

func TestASmallBudgetHoldsAndChangesNothing(t *testing.T) {
	path := writeLines(t, zipfLines(rand.New(rand.NewPCG(1, 0)), 100_000, 24, 20_000))
	args := []string{path, "--measure", "relative", "--weight", "harmonic", "--window", "2", "--threads", "2"}
	want, _ := reported(t, harness.Alone, args...)
	for _, method := range []string{Auto, Pairs} {
		got, run := reported(t, harness.Alone, append(args, "--memory", "24M", "--method", method)...)
		if rank := run.PerRank[0]; got != want || rank.SpilledBytes == 0 || rank.PeakRSSBytes > (24+64)<<20 {
			t.Errorf("%s: same result: %t, spilled %d bytes, held %d", method, got == want, rank.SpilledBytes, rank.PeakRSSBytes)
		}
	}
}

func TestResumesWhenAutoChoosesTheOtherMethod(t *testing.T) {
	args := []string{"cooccur", writeLines(t, zipfLines(rand.New(rand.NewPCG(1, 0)), 10_000, 24, 20_000)), "--window", "1", "--measure", "pmi"}
	want := harness.Output(t, harness.Alone, args...)
	budgets := [][]string{{"--memory", "1G"}, {"--memory", "3M", "--threads", "2"}}
	for first := range budgets {
		saving := slices.Concat(args, []string{"--checkpoint", filepath.Join(t.TempDir(), "saved")})
		failed := harness.Run(t, harness.Alone, slices.Concat(saving, budgets[first], []string{"-o", "/dev/full"})...)
		resumed := harness.Run(t, harness.Alone, slices.Concat(saving, budgets[1-first])...)
		if log := failed.Stderr + resumed.Stderr; resumed.Stdout != want || strings.Count(log, "by pairs") != 1 || !strings.Contains(log, "resuming") {
			t.Errorf("the answer is the same: %t\n%s", resumed.Stdout == want, log)
		}
	}
}

func TestRanksShareOneHeavyRow(t *testing.T) {
	const ranks, others = 3, 30_000
	var lines [][]string
	for i := range others {
		lines = append(lines, []string{"the", "w" + strconv.Itoa(i)})
	}
	path := writeLines(t, lines)
	for _, method := range []string{Auto, Pairs} {
		folder := t.TempDir()
		harness.Output(t, ranks, "cooccur", path, "--context", "line", "--ordered", "--measure", "relative", "--method", method, "-o", folder+"/")
		for rank := range ranks {
			part := string(mustRead(t, filepath.Join(folder, fmt.Sprintf("part-%05d", rank))))
			if rows := strings.Count(part, "\n"); rows < others/ranks/2 || strings.Count(part, "\t0.000033333333333333335\n") != rows {
				t.Errorf("%s: rank %d wrote %d of %d rows: %.60q", method, rank, rows, others, part)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	distinct := make([]string, 400_000)
	for i := range distinct {
		distinct[i] = "w" + strconv.Itoa(i)
	}
	path := writeLines(t, [][]string{distinct})
	for args, want := range map[string]string{
		"--window 0":   "text: a document has over 250000 words",
		"--memory 64M": "keep fewer with --min-count or --max-vocab",
		"--memory 64M --max-vocab 200000 --buckets 4": "use --method auto",
	} {
		got := harness.Run(t, harness.Alone, append([]string{"cooccur", path, "--threads", "4"}, strings.Fields(args)...)...)
		if got.Status != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: status %d, %q", args, got.Status, got.Stderr)
		}
	}
	got := harness.Run(t, harness.Alone, "cooccur", path, "--threads", "4", "--memory", "64M", "--max-vocab", "200000", "--window", "1", "--ordered")
	if !strings.Contains(got.Stderr, "counting by pairs") || strings.Count(got.Stdout, "\n") != 199_999 {
		t.Errorf("auto: %d rows, %q", strings.Count(got.Stdout, "\n"), got.Stderr)
	}
}
