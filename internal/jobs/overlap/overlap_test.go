package overlap

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

type document struct {
	Name string `json:"id"`
	Text string `json:"text"`
}

func (d document) words() (all []string) {
	for word := range words.Standard().NewScanner().Words([]byte(d.Text)) {
		all = append(all, string(word))
	}
	return all
}

func runsOf(words []string, length int) map[string]bool {
	runs := map[string]bool{}
	for i := 0; length > 0 && i+length <= len(words); i++ {
		runs[strings.Join(words[i:i+length], " ")] = true
	}
	return runs
}

// plainOverlap is the oracle. It returns the rows, and the documents that --clean keeps.
func plainOverlap(items, documents []document, o options) (_ string, kept []document) {
	holders := map[string][]int{}
	for i, d := range documents {
		all := d.words()
		for length := 1; length <= o.ngram; length++ {
			for run := range runsOf(all, length) {
				holders[run] = append(holders[run], i)
			}
		}
	}
	rows, dropped := []byte("item\tngrams\tfound\tshare\tdocuments\tfirst\n"), map[int]bool{}
	for _, item := range items {
		all, found, first := item.words(), 0, ""
		runs := runsOf(all, min(o.ngram, len(all)))
		var holding []int
		for run := range runs {
			found, holding = found+min(len(holders[run]), 1), append(holding, holders[run]...)
		}
		if holding = slices.Compact(slices.Sorted(slices.Values(holding))); found > 0 {
			first = documents[holding[0]].Name
		}
		for _, i := range holding {
			dropped[i] = dropped[i] || len(all) >= o.minWords
		}
		share := output.AppendFloat(nil, float64(found)/float64(max(len(runs), 1)))
		rows = fmt.Appendf(rows, "%s\t%d\t%d\t%s\t%d\t%s\n", item.Name, len(runs), found, share, len(holding), first)
	}
	for i, d := range documents {
		if !dropped[i] {
			kept = append(kept, d)
		}
	}
	return string(rows), kept
}

func named(prefix string, texts []string) (documents []document) {
	for i, text := range texts {
		documents = append(documents, document{fmt.Sprint(prefix, i), text})
	}
	return documents
}

func asJSONLines(documents []document) string {
	var lines strings.Builder
	for _, d := range documents {
		_ = json.NewEncoder(&lines).Encode(d)
	}
	return lines.String()
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// searchOf returns the options for some items, in a corpus whose records have names.
func searchOf(t *testing.T, items []document, ngram int) options {
	o := options{againstID: "id", ngram: ngram, minWords: 8, words: words.Standard()}
	o.against, o.input.IDField = []string{write(t, filepath.Join(t.TempDir(), "test.jsonl"), asJSONLines(items))}, "id"
	return o
}

func runOn(t *testing.T, ranks int, settings engine.Options, corpus string, o options) (string, report.Report) {
	t.Helper()
	var result strings.Builder
	settings.Output, settings.Log = output.Options{Stdout: &result}, zerolog.Nop()
	settings.Report = filepath.Join(t.TempDir(), "report.json")
	work := func(job *engine.Job) error { return run(job, []string{corpus}, o) }
	if err := engine.RunInProcess(context.Background(), ranks, settings, work); err != nil {
		t.Fatal(err)
	}
	return result.String(), harness.ReadReport(t, settings.Report)
}

// leakyTexts returns items, many of which share prompts or quote each other, and texts that quote some.
func leakyTexts(random *rand.Rand) (items, texts []string) {
	fresh := func(count int) (text string) {
		for range count {
			text += fmt.Sprintf("%s%x%s", []string{"w", "W", "é"}[random.IntN(3)], random.IntN(1+random.IntN(400)),
				[]string{" ", ", ", "\n"}[random.IntN(3)])
		}
		return text
	}
	quote := func() string {
		all := strings.Fields(items[random.IntN(len(items))])
		if random.IntN(2) == 0 {
			all = all[random.IntN(len(all)+1):]
			all = all[:random.IntN(len(all)+1)]
		}
		return strings.Join(all[:min(len(all), 60)], " ") + " "
	}
	prompts := []string{fresh(15), fresh(14), fresh(3)}
	items = []string{"", "?!", strings.Repeat("la ", 40), strings.Repeat(fresh(700), 12)}
	for len(items) < 900 {
		kinds := []string{
			fresh(1 + random.IntN(14)), fresh(random.IntN(70)), quote() + fresh(2), quote(),
			prompts[random.IntN(3)] + fresh(random.IntN(20)) + prompts[random.IntN(3)],
		}
		items = append(items, kinds[random.IntN(len(kinds))])
	}
	for range 400 {
		kinds := []string{fresh(30), quote(), fresh(3) + strings.ToUpper(quote()) + quote(), "foreign " + quote(), ""}
		texts = append(texts, kinds[random.IntN(len(kinds))])
	}
	var long string
	for range 500 {
		long += quote()
	}
	return items, append(texts, items[3], long)
}

func TestRowsAndCopiesEqualTheOracles(t *testing.T) {
	itemTexts, texts := leakyTexts(rand.New(rand.NewPCG(1, 2)))
	items, documents, corpus := named("item", itemTexts), named("page", texts), t.TempDir()
	last := len(documents) - 1
	write(t, filepath.Join(corpus, "a.jsonl"), asJSONLines(documents[:last]))
	documents[last].Name = write(t, filepath.Join(corpus, "b.txt"), documents[last].Text)
	for _, ngram := range []int{1, 4, 13} {
		o := searchOf(t, items, ngram)
		want, kept := plainOverlap(items, documents, o)
		for ranks, settings := range map[int]engine.Options{1: {Threads: 3}, 2: {Memory: 1 << 20}, 3: {SplitSize: 2 << 10}} {
			var flags pflag.FlagSet
			cleaned := filepath.Join(t.TempDir(), "cleaned")
			o.clean.AddFlag(&flags, "")
			_ = flags.Set("clean", cleaned)
			got, figures := runOn(t, ranks, settings, corpus, o)
			if got != want {
				t.Errorf("--ngram %d at %d ranks:\n%s", ngram, ranks, cmp.Diff(want, got))
			}
			if copied, _ := os.ReadFile(filepath.Join(cleaned, "a.jsonl")); string(copied) != asJSONLines(kept) {
				t.Errorf("--ngram %d at %d ranks kept:\n%s", ngram, ranks, cmp.Diff(asJSONLines(kept), string(copied)))
			}
			n, unfound := figures.Counters, int64(strings.Count(want, "\t\n"))
			if figures.Documents != int64(len(documents)) || n["clean_dropped"] != int64(len(documents)-len(kept)) ||
				n[itemsCounter] != int64(len(items)) || n[itemsFoundCounter] != n[itemsCounter]-unfound {
				t.Errorf("--ngram %d at %d ranks reports %d documents and %v", ngram, ranks, figures.Documents, n)
			}
		}
	}
}

func TestACheckpointOutlastsAChangeOfPortions(t *testing.T) {
	itemTexts, texts := leakyTexts(rand.New(rand.NewPCG(1, 3)))
	items, documents := named("item", itemTexts), named("page", texts)
	corpus, o := write(t, filepath.Join(t.TempDir(), "a.jsonl"), asJSONLines(documents)), searchOf(t, items, 5)
	want, _ := plainOverlap(items, documents, o)
	settings := engine.Options{Checkpoint: t.TempDir(), Output: output.Options{Stdout: new(strings.Builder)}, Log: zerolog.Nop()}
	for _, settings.Memory = range []memory.Size{1 << 20, 64 << 20, 1200 << 10} {
		err := engine.RunInProcess(context.Background(), 2, settings, func(job *engine.Job) error {
			return fmt.Errorf("stopped after %w", run(job, []string{corpus}, o))
		})
		if entries, _ := os.ReadDir(settings.Checkpoint); err == nil || len(entries) < 5 {
			t.Fatalf("%d files were saved: %v", len(entries), err)
		}
	}
	if got, figures := runOn(t, 3, settings, corpus, o); got != want || figures.ResumedBytes == 0 {
		t.Errorf("after resuming %d bytes:\n%s", figures.ResumedBytes, cmp.Diff(want, got))
	}
}

// A Thue-Morse sequence and its complement have one hash under any odd multiplier.
func TestAHashOnlyProposes(t *testing.T) {
	one, other := []uint32{0}, []uint32{1}
	for len(one) < 1024 {
		one, other = slices.Concat(one, other), slices.Concat(other, one)
	}
	if hashOf(one) != hashOf(other) {
		t.Fatal("the hashes differ, so this tests nothing")
	}
	for _, ngram := range []int{len(one), len(one) + 1} {
		p := &portion{budget: memory.NewBudget(1 << 20), words: append(one, numbers.Break), items: make([]item, 1)}
		p.lexicon = numbers.NewLexicon(p.budget, 0)
		s := newSearcher(newIndex(p, ngram, 0))
		if found := s.search(other); len(found) > 0 {
			t.Errorf("--ngram %d: other words were taken for the run", ngram)
		}
		if s.begin(); len(s.search(one)) != 1 {
			t.Errorf("--ngram %d: the run was not found", ngram)
		}
	}
}

// Every document has every item's prompt, so that all pairs would be 400 million records.
func TestASharedPromptTakesNoQuadraticWork(t *testing.T) {
	const count = 20_000
	var texts []string
	var want strings.Builder
	for i := range count {
		texts = append(texts, fmt.Sprintf("Answer this with care: is w%d a word?", i))
		fmt.Fprintf(&want, "item%d\t5\t5\t1\t%d\tpage0\n", i, count)
	}
	corpus := write(t, filepath.Join(t.TempDir(), "a.jsonl"), asJSONLines(named("page", texts)))
	got, _ := runOn(t, 2, engine.Options{}, corpus, searchOf(t, named("item", texts), 4))
	if _, rows, _ := strings.Cut(got, "\n"); rows != want.String() {
		t.Errorf("the rows start with %.200s", rows)
	}
}
