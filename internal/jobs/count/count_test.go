package count_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/count"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/ngram"
)

// corpus is a folder of documents, and the words of each by its name.
type corpus struct {
	folder string
	words  map[string][]string
}

// newCorpus writes documents from empty to many splits long, with no line ends.
func newCorpus(t *testing.T) corpus {
	t.Helper()
	c, random := corpus{t.TempDir(), map[string][]string{}}, rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.05, 1, 50_000)
	forms := []string{"w%d ", "W%d, ", "Слово%d—", "%d.5 ", "中%d", "don’t%d\t", "averyveryverylongwordindeed%d "}
	for i, size := range []int{0, 1, 40, 40, 3000, 30_000} {
		var text []byte
		for range size {
			text = fmt.Appendf(text, forms[random.IntN(len(forms))], zipf.Uint64())
		}
		if size > 1000 {
			text = fmt.Appendf(text, " %s %[1]s %s end", strings.Repeat("b", 300), strings.Repeat("a", 400_000))
		}
		name := filepath.Join(c.folder, fmt.Sprint(i, ".txt"))
		if err := os.WriteFile(name, text, 0o600); err != nil {
			t.Fatal(err)
		}
		c.words[name] = nil
		for word := range words.Standard().NewScanner().Words(text) {
			c.words[name] = append(c.words[name], string(word))
		}
	}
	return c
}

// cells returns the count of each word, or n-gram, in each document.
func (c corpus) cells(n int) map[string]map[string]uint64 {
	cells := map[string]map[string]uint64{}
	for name, all := range c.words {
		for i := 0; i+n <= len(all); i++ {
			gram := strings.Join(all[i:i+n], " ")
			if cells[gram] == nil {
				cells[gram] = map[string]uint64{}
			}
			cells[gram][name]++
		}
	}
	return cells
}

// plainRows is the job done the plain way.
func (c corpus) plainRows(o count.Options) string {
	cells, totals := c.cells(o.Lengths.Shortest()), map[string]uint64{}
	for n := o.Lengths.Shortest() + 1; n <= o.Lengths.Longest(); n++ {
		maps.Copy(cells, c.cells(n))
	}
	for word, byName := range cells {
		for _, n := range byName {
			totals[word] += n
		}
	}
	kept := slices.DeleteFunc(slices.Sorted(maps.Keys(totals)), func(word string) bool { return totals[word] < o.MinCount })
	if o.ByCount || o.Top > 0 {
		slices.SortStableFunc(kept, func(a, b string) int { return cmp.Compare(totals[b], totals[a]) })
	}
	if o.Top > 0 {
		kept = kept[:min(len(kept), int(o.Top))]
	}
	var rows strings.Builder
	for _, word := range kept {
		switch {
		case o.ByDocument:
			for _, name := range slices.Sorted(maps.Keys(cells[word])) {
				fmt.Fprintf(&rows, "%s\t%s\t%d\n", word, name, cells[word][name])
			}
		case o.Documents:
			fmt.Fprintf(&rows, "%s\t%d\t%d\n", word, totals[word], len(cells[word]))
		default:
			fmt.Fprintf(&rows, "%s\t%d\n", word, totals[word])
		}
	}
	return rows.String()
}

// eachCluster runs the job with ample and with scarce memory, on several ranks.
func eachCluster(t *testing.T, folder string, options count.Options, to output.Options, check func(stdout string)) {
	t.Helper()
	options.Rule = words.Standard()
	for ranks, settings := range map[int]engine.Options{
		1: {Threads: 1, Memory: 1 << 20},
		3: {Threads: 3, Memory: 256 << 20, SplitSize: 20_011},
	} {
		var stdout bytes.Buffer
		to.Stdout = &stdout
		settings.Log, settings.Tmp, settings.Output = zerolog.Nop(), t.TempDir(), to
		work := func(job *engine.Job) error { return count.Run(job, []string{folder}, options) }
		if err := engine.RunInProcess(t.Context(), ranks, settings, work); err != nil {
			t.Fatalf("%d ranks: %v", ranks, err)
		}
		check(stdout.String())
	}
}

func gramsOf(shortest, longest int) wordcount.Grams {
	return wordcount.Grams{Lengths: ngram.Between(shortest, longest)}
}

func TestRowsAreThePlainOnes(t *testing.T) {
	c, pairs, upToThree := newCorpus(t), gramsOf(2, 2), gramsOf(1, 3)
	for name, options := range map[string]count.Options{
		"words":                 {},
		"min count":             {MinCount: 3},
		"by count":              {ByCount: true},
		"top":                   {Top: 7},
		"top among ties":        {Top: 9000},
		"top above all":         {Top: 1 << 40, MinCount: 2},
		"documents":             {Documents: true},
		"top documents":         {Documents: true, Top: 100},
		"by document":           {ByDocument: true},
		"by document min count": {ByDocument: true, MinCount: 4},
		"n-grams":               {Grams: pairs},
		"n-gram documents":      {Grams: pairs, Documents: true},
		"lengths":               {Grams: upToThree, Documents: true},
		"lengths by document":   {Grams: upToThree, ByDocument: true, MinCount: 2},
		"n-grams by document":   {Grams: pairs, ByDocument: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := c.plainRows(options)
			eachCluster(t, c.folder, options, output.Options{}, func(got string) {
				if got != want {
					t.Errorf("%.1000s", gocmp.Diff(want, got))
				}
			})
		})
	}
}

func TestMatrixHoldsTheRowsByDocument(t *testing.T) {
	c, path := newCorpus(t), filepath.Join(t.TempDir(), "m.mtx")
	lines := func(suffix string) []string {
		text, err := os.ReadFile(path + suffix)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
	for _, minCount := range []uint64{1, 3} {
		options := count.Options{ByDocument: true, MinCount: minCount}
		eachCluster(t, c.folder, options, output.Options{Path: path, JobFormats: []string{output.MatrixMarket}}, func(string) {
			matrix, names, labels := lines(""), lines(".documents"), lines(".words")
			if size := fmt.Sprint(len(c.words), len(labels), len(matrix)-2); matrix[1] != size || len(names) != len(c.words) {
				t.Fatalf("the size is %q with %d names, not %q", matrix[1], len(names), size)
			}
			var rows []string
			for _, line := range matrix[2:] {
				var row, column, n int
				if _, err := fmt.Sscan(line, &row, &column, &n); err != nil {
					t.Fatal(err)
				}
				rows = append(rows, fmt.Sprintf("%s\t%s\t%d\n", labels[column-1], names[row-1], n))
			}
			slices.Sort(rows)
			if got, want := strings.Join(rows, ""), c.plainRows(options); got != want {
				t.Errorf("%.1000s", gocmp.Diff(want, got))
			}
		})
	}
}
