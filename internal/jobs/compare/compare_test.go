package compare

import (
	"context"
	"errors"
	"fmt"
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

func TestMatchesTheReference(t *testing.T) {
	for _, args := range [][]string{
		{"compare", "--word", "iran,God,terrorist,troops,applause,nowhere", harness.Corpus(t, "speeches")},
		{"compare", harness.Corpus(t, "speeches")},
		{"compare", harness.Corpus(t, "languages")},
	} {
		got, want := strings.Split(harness.Output(t, harness.Alone, args...), "\n"), strings.Split(harness.Reference(t, args...), "\n")
		if len(got) != len(want) {
			t.Fatalf("%v: %d rows, want %d", args, len(got), len(want))
		}
		for i := range len(want) - 1 {
			if !slices.EqualFunc(strings.Split(got[i], "\t")[:6], strings.Split(want[i], "\t"), sameCell) {
				t.Errorf("%v: got %q, want %q", args, got[i], want[i])
			}
		}
	}
}

func sameCell(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return a == b || errX == nil && errY == nil && math.Abs(x-y) <= 1e-9*max(1, math.Abs(y))
}

// zipfCorpus writes three groups of documents, and returns the rows' first four
// cells by a plain count.
func zipfCorpus(t *testing.T) (folder string, rows []string) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	for group := range 3 {
		counts, documents := map[string]int{}, map[string]int{}
		zipf := rand.NewZipf(random, 1.1+float64(group)/10, 1, 20_000)
		for document := range 35 {
			var text []string
			for range []int{0, 40, 300, 9000}[min(document, 3)] >> min(document/4, 6) {
				text = append(text, fmt.Sprint("é", zipf.Uint64()))
				counts[text[len(text)-1]]++
			}
			path := filepath.Join(folder, fmt.Sprint("g", group), fmt.Sprint(document))
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(strings.Join(text, " ")), 0o666)); err != nil {
				t.Fatal(err)
			}
			for _, word := range slices.Compact(slices.Sorted(slices.Values(text))) {
				documents[word]++
			}
		}
		for word, n := range counts {
			rows = append(rows, fmt.Sprintf("g%d\t%s\t%d\t%d", group, word, n, documents[word]))
		}
	}
	return folder, rows
}

func run(t *testing.T, ranks int, settings engine.Options, folder string, options Options) string {
	t.Helper()
	var result strings.Builder
	settings.Output, settings.Log, options.Rule = output.Options{Stdout: &result}, zerolog.Nop(), words.Standard()
	if err := engine.RunInProcess(context.Background(), ranks, settings, func(job *engine.Job) error {
		return Run(job, []string{folder}, options)
	}); err != nil {
		t.Fatal(err)
	}
	return result.String()
}

func TestDocumentsAreCountedOnceHoweverTheyAreCut(t *testing.T) {
	folder, want := zipfCorpus(t)
	all := run(t, 1, engine.Options{}, folder, Options{})
	if run(t, 4, engine.Options{Memory: 1 << 20, SplitSize: 5000}, folder, Options{}) != all {
		t.Error("the answer changes with the ranks")
	}
	var got, top []string
	seen := map[string]int{}
	for _, row := range strings.Split(strings.TrimSpace(all), "\n")[1:] {
		cells := strings.Split(row, "\t")
		got = append(got, strings.Join(cells[:4], "\t"))
		if cells[3] != "1" {
			if seen[cells[0]]++; seen[cells[0]] <= 300 {
				top = append(top, row+"\n")
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Error("the counts differ from a plain count")
	}
	if _, rows, _ := strings.Cut(run(t, 3, engine.Options{}, folder, Options{Top: 300, MinDocuments: 2}), "\n"); rows != strings.Join(top, "") {
		t.Error("--top and --min-documents do not give the start of the full list")
	}
}

// The search for chosen phrases shares no counting with the list of all n-grams.
func TestAChosenPhraseHasItsRowOfTheFullList(t *testing.T) {
	folder, _ := zipfCorpus(t)
	for _, length := range []string{"2", "3"} {
		var options Options
		if err := options.Ngram.Set(length); err != nil {
			t.Fatal(err)
		}
		var want []string
		rows := strings.Split(strings.TrimSpace(run(t, 1, engine.Options{}, folder, options)), "\n")[1:]
		for i := 0; i < len(rows); i += 1 + i/50 {
			want, options.Words = append(want, rows[i]), append(options.Words, strings.Split(rows[i], "\t")[1])
		}
		got := run(t, 3, engine.Options{Memory: 1 << 20, SplitSize: 5000}, folder, options)
		for _, row := range want {
			if !strings.Contains(got, "\n"+row+"\n") {
				t.Fatalf("--word does not give %q", row)
			}
		}
	}
}

func TestAWildcardCountsAllTheWordsThatItMatches(t *testing.T) {
	folder, rows := zipfCorpus(t)
	want := map[string]int{}
	for _, row := range rows {
		if cells := strings.Split(row, "\t"); strings.HasPrefix(cells[1], "é1") {
			n, _ := strconv.Atoi(cells[2])
			want[cells[0]] += n
		}
	}
	got := run(t, 2, engine.Options{SplitSize: 5000}, folder, Options{Words: []string{"É1*"}})
	for group, n := range want {
		if !strings.Contains(got, fmt.Sprintf("\n%s\té1*\t%d\t", group, n)) {
			t.Errorf("%s has %d, but got\n%s", group, n, got)
		}
	}
}

func TestThePageIsTheSameAtAnyNumberOfRanks(t *testing.T) {
	folder, _ := zipfCorpus(t)
	var pages []string
	for ranks, settings := range map[int]engine.Options{1: {SplitSize: 9000}, 3: {SplitSize: 9000, Memory: 1 << 20}} {
		path := filepath.Join(t.TempDir(), "page.html")
		run(t, ranks, settings, folder, Options{Top: 20, HTML: path, Words: []string{"é1 é2*", "é7"}})
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, string(page))
	}
	if pages[0] != pages[1] {
		t.Error("the pages differ")
	}
	if strings.Count(pages[0], "the first 30 of 35 documents") != 3 || strings.Count(pages[0], "<mark>") < 3*20 {
		t.Error("the page lacks documents or contexts")
	}
}
