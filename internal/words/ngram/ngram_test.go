package ngram

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/numbers"
	"github.com/rankfold/rankfold/internal/words/segment"
)

type quietTask struct {
	input.Observer // for the calls that plain text never makes
	budget         *memory.Budget
}

func (quietTask) Warn(_, _ string)                   {}
func (quietTask) Tally(int) *input.Tally             { return new(input.Tally) }
func (quietTask) Advance(int64)                      {}
func (quietTask) Count(string, int64)                {}
func (quietTask) WarnCountFrom(int64, string, int64) {}
func (quietTask) Err() error                         { return nil }
func (t quietTask) Memory() *memory.Budget           { return t.budget }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// drawText returns lines of words, and the plain count of their n-grams.
func drawText(t *rapid.T, path string, lengths Lengths) (numbers.Text, map[string]int) {
	vocabulary := rapid.SliceOfN(rapid.StringMatching(`[abé\x01]{1,3}|[ab]{14,26}`), 1, 40).Draw(t, "vocabulary")
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	text := "\ufeff" // or control characters could pass for UTF-16
	want := map[string]int{}
	for _, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 2, 3, 9, 40, 500}), 1, 6).Draw(t, "lines") {
		line := make([]string, size)
		for i := range line {
			line[i] = vocabulary[random.IntN(1+random.IntN(len(vocabulary)))]
		}
		text += strings.ToUpper(strings.Join(line, "  ")) + "\n"
		for n := lengths.Shortest(); n <= lengths.Longest(); n++ {
			for i := 0; i+n <= len(line); i++ {
				want[strings.Join(line[i:i+n], " ")]++
			}
		}
	}
	must(0, os.WriteFile(path, []byte(text), 0o600))
	splitSize := rapid.Int64Range(int64(len(text)/40+3), int64(len(text)+3)).Draw(t, "split")
	plan := must(input.List(t.Context(), []string{path}, input.Options{SplitSize: splitSize}))
	return numbers.Text{Plan: plan, Rule: must(words.Options{Words: "space"}.Rule()), Context: segment.Line}, want
}

func drawLengths(t *rapid.T) Lengths {
	shortest := rapid.SampledFrom([]int{1, 2, 3, 13, 30}).Draw(t, "shortest")
	return Between(shortest, shortest+rapid.SampledFrom([]int{0, 0, 2, 15}).Draw(t, "more"))
}

func countAll(t *rapid.T, text numbers.Text, lengths Lengths, filter *Filter) map[string]int {
	got, budget := map[string]int{}, memory.NewBudget(rapid.SampledFrom([]int64{0, 20 << 10, 1 << 20}).Draw(t, "memory"))
	counter := NewCounter(text, quietTask{budget: budget}, Options{Lengths: lengths, Filter: filter, Take: func(batch *Batch) {
		last := ""
		batch.Each(func(gram []byte, occurrences []Occurrence) {
			if batch.InOrder && string(gram) <= last {
				t.Fatalf("%q comes after %q", gram, last)
			}
			last = string(gram)
			got[last] += len(occurrences)
		})
	}})
	defer counter.Close()
	for split := range text.Plan.Splits() {
		must(0, counter.Map(split))
	}
	must(0, counter.Flush())
	return got
}

func TestEachRunIsFoundOnceWhereverTheFileIsSplit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	rapid.Check(t, func(t *rapid.T) {
		lengths := drawLengths(t)
		text, want := drawText(t, path, lengths)
		if got := countAll(t, text, lengths, nil); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAFilterLosesNothingThatReachesItsThreshold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	rapid.Check(t, func(t *rapid.T) {
		lengths, bits := drawLengths(t), rapid.IntRange(3, 12).Draw(t, "bits")
		text, want := drawText(t, path, lengths)
		sketch := NewSketch(text, quietTask{budget: memory.NewBudget(1 << 20)}, lengths.Shortest(), bits, false)
		defer sketch.Close()
		for split := range text.Plan.Splits() {
			must(0, sketch.Map(split))
		}
		filter, threshold := NewFilter(bits), rapid.IntRange(1, 9).Draw(t, "threshold")
		for i, cell := range sketch.Take(nil, 0, 1<<bits) {
			if int(cell) >= threshold {
				filter.Pass(uint32(i))
			}
		}
		got := countAll(t, text, lengths, filter)
		maps.DeleteFunc(want, func(gram string, n int) bool { return n < threshold && got[gram] == 0 })
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestTheCellsOfASketchStayAsCheckpointsHoldThem(t *testing.T) {
	to, be, or := numbers.Hash([]byte("to")), numbers.Hash([]byte("be")), numbers.Hash([]byte("or"))
	next, first := newWindow([]uint32{to}, 20).slide(to, be)
	if _, second := next.slide(be, or); first != 813992 || second != 206017 {
		t.Errorf("the cells are %d and %d", first, second)
	}
}

func TestOccurrencesAreSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 33, 1000, 70_000} {
		all := make([]Occurrence, size)
		for place := range all {
			all[place] = Occurrence(random.Uint64()>>(24+random.IntN(40))<<24 | uint64(place))
		}
		want := slices.Sorted(slices.Values(all))
		(&sorter{scratch: make([]Occurrence, size)}).sort(all, 24)
		if !slices.Equal(all, want) {
			t.Errorf("%d occurrences are out of order", size)
		}
	}
}

func TestLengths(t *testing.T) {
	for text, want := range map[string]string{"3": "3", "1-3": "1-3", "2-2": "2", "3-1": "", "0": "", "1-101": "", "1-": "", "x": ""} {
		var lengths Lengths
		isRight := lengths.Set(text) == nil && lengths.Check() == nil
		if isRight != (want != "") || isRight && lengths.String() != want {
			t.Errorf("%q is read as %v, and accepted: %t", text, lengths, isRight)
		}
	}
}
