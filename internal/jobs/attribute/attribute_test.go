package attribute

import (
	"cmp"
	"context"
	"errors"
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

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func TestMostSpeechesGoToTheirPresidents(t *testing.T) {
	right := 0
	for _, row := range rowsOf(harness.Output(t, harness.Alone, "attribute", "--train", harness.Corpus(t, "speeches"), "--leave-one-out")) {
		if row[1] == row[5] {
			right++
		}
	}
	if right < 18 {
		t.Errorf("%d of 20 are right", right)
	}
}

func TestStrangersEarnAWarning(t *testing.T) {
	speeches := harness.Corpus(t, "speeches")
	known := filepath.Join(speeches, "obama/2012-sotu.txt")
	args := []string{"attribute", "--strangeness", known, harness.Corpus(t, "wild/gutenberg-alice-bom-crlf.txt"), harness.Corpus(t, "languages/french.txt")}
	paths, _ := filepath.Glob(filepath.Join(speeches, "*/*"))
	for _, path := range paths {
		if path != known {
			args = append(args, "--train="+filepath.Base(filepath.Dir(path))+"="+path)
		}
	}
	result := harness.Command{Args: args}.Run(t)
	for i, row := range rowsOf(result.Stdout) {
		strangeness, _ := strconv.ParseFloat(row[5], 64)
		if isWarned := strings.Contains(result.Stderr, row[0]+" is like none"); isWarned != (i > 0) || isWarned != (strangeness > 1) {
			t.Errorf("%q\n%s", row, result.Stderr)
		}
	}
	if n := strings.Count(result.Stderr, "is like none"); n != 2 {
		t.Errorf("%d warnings", n)
	}
}

func rowsOf(result string) (rows [][]string) {
	for _, line := range strings.Split(strings.TrimSuffix(result, "\n"), "\n")[1:] {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows
}

type text struct {
	path, author string
	words        []string
	counts       map[string]int
}

// plainDelta returns each author's score, computed from the training texts alone.
func plainDelta(training []text, questioned text, features int) map[string]float64 {
	totals := map[string]int{}
	for _, t := range training {
		for word, n := range t.counts {
			totals[word] += n
		}
	}
	frequent := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b)) })
	products, squares, own := map[string]float64{}, map[string]float64{}, 0.0
	for _, word := range frequent[:features] {
		rate := func(t text) float64 {
			return float64(t.counts[word]) / float64(len(t.words))
		}
		var mean, variance float64
		for _, t := range training {
			mean += rate(t) / float64(len(training))
		}
		sums, sizes := map[string]float64{}, map[string]float64{}
		for _, t := range training {
			variance += math.Pow(rate(t)-mean, 2) / float64(len(training)-1)
			sums[t.author] += rate(t) - mean
			sizes[t.author]++
		}
		z := (rate(questioned) - mean) / math.Sqrt(variance)
		own += z * z
		for author := range sums {
			centre := sums[author] / sizes[author] / math.Sqrt(variance)
			products[author] += z * centre
			squares[author] += centre * centre
		}
	}
	for author := range products {
		products[author] /= math.Sqrt(own * squares[author])
	}
	return products
}

func TestAgainstAPlainDelta(t *testing.T) {
	checkAgainstAPlainDelta(t, 3, 4)
	checkAgainstAPlainDelta(t, 8*panelWidth+3, 2) // whole panels and a part, and documents in batches
}

func checkAgainstAPlainDelta(t *testing.T, authors, each int) {
	const features = 12
	folder, random := t.TempDir(), rand.New(rand.NewPCG(5, 6))
	var texts []text
	for i := range authors * each {
		next := text{author: fmt.Sprintf("author%03d", i/each), counts: map[string]int{}}
		next.path = filepath.Join(folder, next.author, fmt.Sprint(i%each))
		for range 200 {
			next.words = append(next.words, fmt.Sprint("w", random.IntN(1+random.IntN(30+10*(i/each%3)))))
		}
		if i == 5 { // its own words fill the top many times over, until it is left out
			for n := range 50 * 400 {
				next.words = append(next.words, fmt.Sprint("own", n%50))
			}
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(next.path), 0o777), os.WriteFile(next.path, []byte(strings.Join(next.words, " ")), 0o666)); err != nil {
			t.Fatal(err)
		}
		for _, word := range next.words {
			next.counts[word]++
		}
		texts = append(texts, next)
	}
	for _, leaveOneOut := range []bool{true, false} {
		options := Options{Rule: words.Standard(), Train: []string{folder}, Features: features, LeaveOneOut: leaveOneOut, Evidence: 3, Strangeness: true}
		if !leaveOneOut {
			options.Features = 60
		}
		result := run(t, 1, engine.Options{}, folder, options)
		if run(t, 3, engine.Options{Memory: 1 << 20, SplitSize: 4000}, folder, options) != result {
			t.Error("the answer changes with the ranks")
		}
		rows := rowsOf(result)
		for i := 0; i < len(texts); i += 1 + authors/20 {
			questioned := texts[i]
			training := slices.Clone(texts)
			if leaveOneOut {
				training = slices.Delete(training, i, i+1)
			}
			scores := plainDelta(training, questioned, options.Features)
			score, _ := strconv.ParseFloat(rows[i][2], 64)
			margin, _ := strconv.ParseFloat(rows[i][4], 64)
			best, second := slices.Max(slices.Collect(maps.Values(scores))), scores[rows[i][3]]
			if rows[i][0] != questioned.path || math.Abs(score-best)+math.Abs(score-scores[rows[i][1]])+math.Abs(margin-best+second) > 1e-9 {
				t.Errorf("got %q, but the scores are %v", rows[i], scores)
			}
		}
	}
}

func run(t *testing.T, ranks int, settings engine.Options, input string, options Options) string {
	t.Helper()
	var result strings.Builder
	settings.Output, settings.Log = output.Options{Stdout: &result}, zerolog.Nop()
	if err := engine.RunInProcess(context.Background(), ranks, settings, func(job *engine.Job) error {
		return Run(job, []string{input}, options)
	}); err != nil {
		t.Fatal(err)
	}
	return result.String()
}
