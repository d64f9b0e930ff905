package cooccur

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// chosenRows applies Nodes, MinPair and Top to the rows of a whole matrix that has its counts.
func chosenRows(matrix string, o Options) (chosen string) {
	number := func(text string) float64 {
		x, _ := strconv.ParseFloat(text, 64)
		return x
	}
	var rows [][]string
	for line := range strings.Lines(matrix) {
		if row := strings.Fields(line); (o.Nodes == nil || slices.Contains(o.Nodes, row[0])) && number(row[3]) >= o.MinPair {
			rows = append(rows, row)
		}
	}
	if o.Top > 0 {
		slices.SortStableFunc(rows, func(a, b []string) int {
			return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(number(b[2]), number(a[2])))
		})
	}
	var text strings.Builder
	written := map[string]int64{}
	for _, row := range rows {
		if written[row[0]]++; o.Top == 0 || written[row[0]] <= o.Top {
			text.WriteString(strings.Join(row, "\t") + "\n")
		}
	}
	return text.String()
}

func TestMeasuresAndTheChoiceOfRows(t *testing.T) {
	for seed := range uint64(32) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			options := Options{
				Measure: measures[seed%8], Smoothing: 1, Method: Auto,
				Context: oneOf(random, segment.Document, segment.Line), Window: oneOf(random, 1, 2, 5),
				Ordered: seed&8 != 0, Harmonic: seed&16 != 0, MinCount: oneOf[uint64](random, 1, 1, 3),
			}
			if options.Measure == PMI {
				options.Smoothing = 0.75
			}
			if seed%5 == 0 {
				options.Context, options.Window = segment.Line, 0
			}
			lines := zipfLines(random, 100, 25, 3000)
			path := writeLines(t, lines)
			run := func(ranks int, settings engine.Options) string {
				got, err := runInProcess(t.Context(), ranks, settings, path, options)
				if err != nil {
					t.Fatal(err)
				}
				return got
			}
			sameCells(t, run(1, engine.Options{Threads: 1}), plainResult(lines, options))
			options.WithCount = true
			matrix := run(1, engine.Options{Threads: 1})
			for _, options.Nodes = range [][]string{nil, {"w0"}, {"absent", "w0", "w1", "w9"}} {
				options.Top, options.MinPair = oneOf[int64](random, 0, 1, 7, 1<<62), oneOf(random, 0, 2.0)
				options.Method = oneOf(random, Auto, Pairs)
				settings := engine.Options{Threads: oneOf(random, 1, 3), SplitSize: oneOf[memory.Size](random, 0, 300)}
				if got, want := run(oneOf(random, 1, 3), settings), chosenRows(matrix, options); got != want {
					t.Fatalf("%+v: got\n%.300s\nwant\n%.300s", options, got, want)
				}
			}
		})
	}
}

// Here a thread's words outgrow their memory many times, and the vocabulary would not fit.
func TestANodeNeedsNoRoomForTheVocabulary(t *testing.T) {
	path := writeLines(t, zipfLines(rand.New(rand.NewPCG(1, 0)), 8_000, 24, 1<<30))
	for _, window := range []int{0, 3} {
		options := Options{Nodes: []string{"w5"}, Measure: G2, Smoothing: 1, Context: segment.Line, Window: window, Top: 300}
		want, err := runInProcess(t.Context(), 1, engine.Options{Threads: 1}, path, options)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := runInProcess(t.Context(), 1, engine.Options{Threads: 2, Memory: 4 << 20}, path, options); got != want || want == "" {
			t.Errorf("window %d: %v, %.200q", window, err, got)
		}
	}
}
