package cooccur

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// zipfLines returns lines of words that are about as skewed as in prose.
func zipfLines(random *rand.Rand, lines, longest int, vocabulary uint64) (text [][]string) {
	ranks := rand.NewZipf(random, 1.05, 1, vocabulary)
	for range lines {
		line := make([]string, random.IntN(longest+1))
		for i := range line {
			line[i] = "w" + strconv.FormatUint(ranks.Uint64(), 36)
		}
		text = append(text, line)
	}
	return text
}

func writeLines(t *testing.T, lines [][]string) (path string) {
	t.Helper()
	var text bytes.Buffer
	for _, line := range lines {
		text.WriteString(strings.Join(line, " ") + "\n")
	}
	path = filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// plainResult follows the manual with maps and floats.
func plainResult(lines [][]string, o Options) string {
	counts := map[string]uint64{}
	for _, word := range slices.Concat(lines...) {
		counts[word]++
	}
	ranked := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(ranked, func(a, b string) int { return int(counts[b]) - int(counts[a]) })
	for rank, word := range ranked {
		if counts[word] < o.MinCount || o.MaxVocab > 0 && int64(rank) >= o.MaxVocab {
			delete(counts, word)
		}
	}
	if o.Context == segment.Document {
		lines = [][]string{slices.Concat(lines...)}
	}
	cells, rows, columns := map[string]float64{}, map[string]float64{}, map[string]float64{}
	add := func(left, right string, weight float64) {
		cells[left+"\t"+right] += weight
		rows[left] += weight
		columns[right] += weight
	}
	for _, line := range lines {
		line = slices.DeleteFunc(slices.Clone(line), func(word string) bool { return counts[word] == 0 })
		for i := range line {
			for j := i + 1; j < len(line) && (o.Window == 0 || j-i <= o.Window); j++ {
				weight := 1.0
				if o.Harmonic {
					weight /= float64(j - i)
				}
				if add(line[i], line[j], weight); !o.Ordered {
					add(line[j], line[i], weight)
				}
			}
		}
	}
	var total float64
	for _, sum := range columns {
		total += math.Pow(sum, o.Smoothing)
	}
	var result strings.Builder
	for _, pair := range slices.Sorted(maps.Keys(cells)) {
		left, right, _ := strings.Cut(pair, "\t")
		value := plainMeasure(o.Measure, cells[pair], rows[left], math.Pow(columns[right], o.Smoothing), total)
		if o.Measure != PositivePMI || value > 0 {
			fmt.Fprintf(&result, "%s\t%v\n", pair, value)
		}
	}
	return result.String()
}

func plainMeasure(measure string, cell, row, column, total float64) float64 {
	expected := row * column / total
	switch measure {
	case Count:
		return cell
	case Relative:
		return cell / row
	case NormalPMI:
		return math.Log(cell/expected) / -math.Log(cell/total)
	case LogDice:
		return 14 + math.Log2(2*cell/(row+column))
	case TScore:
		return (cell - expected) / math.Sqrt(cell)
	case G2:
		xLogX := func(values ...float64) (sum float64) {
			for _, x := range values {
				sum += x * math.Log(max(x, 1e-300))
			}
			return sum
		}
		cells := xLogX(cell, row-cell, column-cell, total-row-column+cell, total)
		return math.Copysign(2*(cells-xLogX(row, total-row, column, total-column)), cell-expected)
	}
	return math.Log2(cell / expected)
}

// sameCells compares two results in order, with values to 1e-9.
func sameCells(t *testing.T, got, want string) {
	t.Helper()
	gotRows, wantRows := slices.Collect(strings.Lines(got)), slices.Collect(strings.Lines(want))
	if len(gotRows) != len(wantRows) || len(wantRows) == 0 {
		t.Fatalf("got %d rows, want %d", len(gotRows), len(wantRows))
	}
	for i, row := range wantRows {
		pair := row[:strings.LastIndexByte(row, '\t')+1]
		text, samePair := strings.CutPrefix(gotRows[i], pair)
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		wanted, _ := strconv.ParseFloat(strings.TrimSpace(row[len(pair):]), 64)
		if !samePair || err != nil || !(math.Abs(value-wanted) <= 1e-9*max(1, math.Abs(wanted))) {
			t.Fatalf("row %d is %q, want %q", i+1, gotRows[i], row)
		}
	}
}

func runInProcess(ctx context.Context, ranks int, settings engine.Options, path string, options Options) (string, error) {
	var out bytes.Buffer
	settings.Log, settings.Output.Stdout, options.Rule = zerolog.Nop(), &out, words.Standard()
	err := engine.RunInProcess(ctx, ranks, settings, func(job *engine.Job) error { return Run(job, []string{path}, options) })
	return out.String(), err
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

var everyMethod = []Options{{Method: Auto}, {Method: Pairs}, {Method: Stripes}, {Method: Stripes, Buckets: 7}}

func TestEveryMethodAndSettingGivesOneAnswer(t *testing.T) {
	for seed := range uint64(32) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			options := Options{
				Measure: []string{Count, Relative, PMI, PositivePMI}[seed%4], Smoothing: oneOf(random, 1, 0.75),
				Context: oneOf(random, segment.Document, segment.Line), Window: oneOf(random, 0, 1, 5, 15, 50),
				Ordered: seed&4 != 0, Harmonic: seed&8 != 0,
				MinCount: oneOf[uint64](random, 1, 1, 3), MaxVocab: oneOf[int64](random, 0, 0, 20),
			}
			lines := zipfLines(random, 30, 25, 300)
			path, first := writeLines(t, lines), ""
			for _, method := range everyMethod {
				options.Method, options.Buckets = method.Method, method.Buckets
				ranks := oneOf(random, 1, 3, 8)
				settings := engine.Options{Threads: oneOf(random, 1, 3), SplitSize: oneOf[memory.Size](random, 0, 40, 300)}
				got, err := runInProcess(t.Context(), ranks, settings, path, options)
				if err != nil {
					t.Fatal(err)
				}
				if first == "" {
					first = got
					sameCells(t, got, plainResult(lines, options))
				} else if got != first {
					t.Fatalf("%+v on %d ranks gives other bytes than auto", options, ranks)
				}
			}
		})
	}
}

func TestPositivePMILeavesOutWhatChancePredicts(t *testing.T) {
	var lines [][]string
	for left, times := range map[string]int{"a": 1, "b": 3, "c": 7} {
		lines = append(lines, slices.Repeat([][]string{{left, "x"}, {left, "y"}, {left, "y"}}, times)...)
	}
	options := Options{Context: segment.Line, Window: 15, Ordered: true, Harmonic: true, Measure: PositivePMI, Smoothing: 1, Method: Auto}
	if got, err := runInProcess(t.Context(), 2, engine.Options{}, writeLines(t, lines), options); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
