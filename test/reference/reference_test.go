// Package reference compares the worker with reference.py, which shares no code
// with it, on made-up inputs. The jobs' own tests do so on the sample corpus.
package reference

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/test/sample"
)

// jobs says of each command whether its result has rounded fractions.
var jobs = map[string]bool{
	"count book.txt.gz corpus":                                     false,
	"count corpus --top 40 --min-count 3":                          false,
	"cooccur corpus/ann --context line --window 3 --min-count 5":   false,
	"cooccur corpus/bo --context paragraph --ordered --window 2":   false,
	"cooccur corpus/cy --weight harmonic --window 2 --measure pmi": true,
	"cooccur baskets.csv --baskets --measure relative":             true,
	"compare corpus": true,
	"stats readings.csv --key sensor --value value":         false,
	"series readings.csv --key sensor --order time":         false,
	"series readings.csv --key party --order value --desc":  false,
	"join readings.csv sensors.csv --on sensor --type full": false,
}

func TestJobsAgreeWithTheReference(t *testing.T) {
	script, inputs := harness.ReferenceScript(t), sample.Write(t)
	for line, hasFractions := range jobs {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(line)
			want := harness.Command{Program: "python3", Dir: inputs, Args: append([]string{script}, args...)}.Output(t)
			for _, ranks := range []int{harness.Alone, 3} {
				compare(t, harness.Command{Ranks: ranks, Dir: inputs, Args: args}.Output(t), want, hasFractions)
			}
		})
	}
}

func compare(t *testing.T, got, want string, hasFractions bool) {
	t.Helper()
	gotRows, wantRows := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotRows) != len(wantRows) || want == "" {
		t.Fatalf("got %d lines, want %d", len(gotRows)-1, len(wantRows)-1)
	}
	for i, row := range gotRows {
		if row != wantRows[i] && (!hasFractions || !agree(row, wantRows[i])) {
			t.Fatalf("line %d is %q, want %q", i+1, row, wantRows[i])
		}
	}
}

// agree reports whether a row has the reference's cells, but for the last digits of
// numbers. It may have more: the reference leaves out two columns of compare.
func agree(row, reference string) bool {
	cells := strings.Split(row, "\t")
	for i, want := range strings.Split(reference, "\t") {
		if i >= len(cells) || cells[i] != want && !areClose(cells[i], want) {
			return false
		}
	}
	return true
}

func areClose(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= 1e-9*max(1, math.Abs(y))
}
