package merge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/output"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

type row struct {
	group, item string
	amounts     [2]int64
}

// awkward is what a reader of tables might take for something else.
var awkward = []string{
	"#", "# a", "#b,c", "a,b,c", "a;b", `"`, `"q"`, `5"`, `a\"`, "=1+1", "+x", "-5", "@a", "'", "'tis", "null", "NaN",
	"1e5", "007", "word", "count", `{"a":`, "[{", "sep=;", " x ", "a\tb", "a\nb", "a\r\nb", "é", "\x01",
}

func randomRows(random *rand.Rand, k *kind, count int) (rows []row) {
	for range count {
		r := row{item: awkward[random.IntN(len(awkward))], amounts: [2]int64{1 + random.Int64N(9), 1 + random.Int64N(3)}}
		if random.IntN(2) == 0 {
			r.item += fmt.Sprint(random.IntN(40))
		}
		if k.labels > 1 {
			r.group = awkward[random.IntN(len(awkward))]
		}
		rows = append(rows, r)
	}
	return rows
}

// plainMerge is the oracle.
func plainMerge(rows []row, k *kind, o options) (kept []row) {
	sums, totals := map[[2]string]row{}, map[string]int64{}
	for _, r := range rows {
		totals[r.group] += r.amounts[0]
		sum := sums[[2]string{r.group, r.item}].amounts
		sums[[2]string{r.group, r.item}] = row{r.group, r.item, [2]int64{sum[0] + r.amounts[0], sum[1] + r.amounts[1]}}
	}
	inGroup := map[string]int64{}
	for _, r := range slices.SortedFunc(maps.Values(sums), func(a, b row) int {
		if o.isRanked {
			return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(b.amounts[0], a.amounts[0]), cmp.Compare(a.item, b.item))
		}
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.item, b.item))
	}) {
		count := r.amounts[0]
		if k == byDocument {
			count = totals[r.group]
		}
		if inGroup[r.group]++; count >= int64(o.minCount) && (o.top == 0 || inGroup[r.group] <= o.top) {
			kept = append(kept, r)
		}
	}
	return kept
}

// result runs a job, and returns what it writes if it has no path to write to.
func result(t *testing.T, ranks int, settings engine.Options, work engine.Work) string {
	t.Helper()
	var written strings.Builder
	settings.Output.Stdout, settings.Log = &written, zerolog.Nop()
	if err := engine.RunInProcess(context.Background(), ranks, settings, work); err != nil {
		t.Fatal(err)
	}
	return written.String()
}

func write(t *testing.T, path string, k *kind, rows []row, hasHeader bool) string {
	schema := k.schema()
	schema.Header = hasHeader
	return result(t, 1, engine.Options{Output: output.Options{Path: path}}, func(job *engine.Job) error {
		return job.WriteRows(schema, func(out *output.Rows) error {
			for _, r := range rows {
				for _, label := range []string{r.group, r.item}[2-k.labels:] {
					out.String(label)
				}
				for _, amount := range r.amounts[:len(k.columns)-k.labels] {
					out.Int(amount)
				}
				out.EndRow()
			}
			return nil
		})
	})
}

func TestSumsEqualTheOraclesInEveryFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, k := range kinds {
		var all []row
		var paths []string
		for i, name := range []string{"a.tsv", "b.csv", "c.jsonl", "d.parquet", "e.csv.zst", "part-00000", "headed.tsv"} {
			rows := randomRows(random, k, []int{3000, 200}[min(i, 1)])
			all, paths = append(all, rows...), append(paths, filepath.Join(t.TempDir(), name))
			write(t, paths[i], k, rows, name == "headed.tsv")
		}
		for i, o := range []options{{}, {minCount: 12}, {minCount: 690}, {isRanked: true, minCount: 6}, {isRanked: true, top: 3}} {
			if k == byDocument && o.isRanked {
				continue
			}
			o.named.kind = k
			settings := engine.Options{SplitSize: 4 << 10, Threads: 2}
			got := result(t, 1+i%3, settings, func(job *engine.Job) error { return run(job, paths, o) })
			if want := write(t, "", k, plainMerge(all, k, o), true); got != want {
				t.Errorf("%s with %+v: got\n%.300q, want\n%.300q", k.name, o, got, want)
			}
		}
	}
}

func TestAnyWordMayComeFirst(t *testing.T) {
	var all []row
	folder := t.TempDir()
	for i, word := range awkward {
		rows := []row{{item: word, amounts: [2]int64{2}}, {item: "z", amounts: [2]int64{1}}}
		all = append(all, rows...)
		write(t, filepath.Join(folder, fmt.Sprintf("part-%05d", i)), plain, rows, false)
	}
	got := result(t, 1, engine.Options{}, func(job *engine.Job) error { return run(job, []string{folder}, options{}) })
	if want := write(t, "", plain, plainMerge(all, plain, options{}), true); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
