package dedup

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

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/words"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

type document struct{ name, text string }

// plainRepeats is the oracle: union and find, in memory.
func plainRepeats(documents []document, o options) string {
	parents, firstWith := make([]int, len(documents)), map[string]int{}
	find := func(i int) int {
		for ; parents[i] != i; i = parents[i] {
			parents[i] = parents[parents[i]]
		}
		return i
	}
	for i, d := range documents {
		parents[i] = i
		for _, mark := range plainMarks(d.text, o) {
			if other, seen := firstWith[mark]; seen {
				a, b := find(i), find(other)
				parents[max(a, b)] = min(a, b)
			} else {
				firstWith[mark] = i
			}
		}
	}
	var rows strings.Builder
	rows.WriteString("document\toriginal\n")
	for i, d := range documents {
		if first := find(i); first != i {
			fmt.Fprintf(&rows, "%s\t%s\n", d.name, documents[first].name)
		}
	}
	return rows.String()
}

// plainMarks returns what links a text to the others that have it.
func plainMarks(text string, o options) (marks []string) {
	var all []string
	for word := range o.words.NewScanner().Words([]byte(text)) {
		all = append(all, string(word))
	}
	if !o.isNear || len(all) == 0 {
		return []string{"text " + text}
	}
	for band := range slices.Chunk(plainSignature(o.banding, all), o.rows) {
		marks = append(marks, fmt.Sprint(len(marks), band))
	}
	return marks
}

// writeCorpus puts the first few texts in plain files, and the rest in two files of records.
func writeCorpus(t *testing.T, texts []string, plain int) (folder string, documents []document) {
	folder = t.TempDir()
	files := map[string][]byte{}
	counts := map[string]int{}
	for i, text := range texts {
		if i < plain {
			path := filepath.Join(folder, fmt.Sprintf("a%03d.txt", i))
			files[path], documents = []byte(text), append(documents, document{path, text})
			continue
		}
		path := filepath.Join(folder, fmt.Sprintf("b%d.jsonl", 2*i/len(texts)))
		line, _ := json.Marshal(map[string]string{"text": text})
		files[path] = append(append(files[path], line...), '\n')
		counts[path]++
		documents = append(documents, document{fmt.Sprintf("%s:%d", path, counts[path]), text})
	}
	for path, content := range files {
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder, documents
}

func runOn(t *testing.T, ranks int, settings engine.Options, folder string, o options) (rows string, figures report.Report) {
	t.Helper()
	var result strings.Builder
	settings.Output, settings.Log = output.Options{Stdout: &result}, zerolog.Nop()
	settings.Report = filepath.Join(t.TempDir(), "report.json")
	work := func(job *engine.Job) error { return run(job, []string{folder}, o) }
	if err := engine.RunInProcess(context.Background(), ranks, settings, work); err != nil {
		t.Fatal(err)
	}
	return result.String(), harness.ReadReport(t, settings.Report)
}

// editedTexts are copies, edits and joins of one another, a few of them long and some without words.
func editedTexts(random *rand.Rand, count int) (texts []string) {
	fresh := func(words int) string {
		var text strings.Builder
		for range words {
			fmt.Fprintf(&text, "%s%x%s", []string{"w", "W", "é"}[random.IntN(3)], random.IntN(50_000), []string{" ", ", ", "\n"}[random.IntN(3)])
		}
		return text.String()
	}
	long := fresh(20_000)
	texts = []string{long, long + "end", "?!", fresh(3), long, "?!\n"}
	for len(texts) < count {
		earlier := texts[2+random.IntN(len(texts)-2)]
		earlier = strings.ToValidUTF8(earlier[:min(len(earlier), 400)], "")
		kinds := []string{
			earlier, strings.ToUpper(earlier), earlier + fresh(3), fresh(2) + earlier, fresh(1 + random.IntN(30)),
			strings.ToValidUTF8(earlier[len(earlier)/4:], "") + fresh(5), strings.Repeat("-", random.IntN(40)), fresh(20),
		}
		texts = append(texts, kinds[random.IntN(len(kinds))])
	}
	return append(texts, long)
}

func TestRepeatsEqualTheOracles(t *testing.T) {
	folder, documents := writeCorpus(t, editedTexts(rand.New(rand.NewPCG(1, 2)), 2500), 12)
	for _, o := range []options{{}, {isNear: true, banding: fineWeb}, {isNear: true, banding: banding{2, 6, 2}}} {
		o.words = words.Standard()
		want := plainRepeats(documents, o)
		for ranks, settings := range map[int]engine.Options{1: {Threads: 3}, 2: {Memory: 1 << 20}, 5: {SplitSize: 20 << 10}} {
			got, figures := runOn(t, ranks, settings, folder, o)
			if got != want {
				t.Errorf("%+v at %d ranks:\n%s", o, ranks, cmp.Diff(want, got))
			}
			originals := map[string]bool{}
			for _, row := range strings.Split(want, "\n")[1 : figures.OutputRecords+1] {
				originals[strings.Split(row, "\t")[1]] = true
			}
			if n := figures.Counters; n[repeatsCounter] != figures.OutputRecords || n[clustersCounter] != int64(len(originals)) {
				t.Errorf("the counters are %v, for %d rows with %d originals", n, figures.OutputRecords, len(originals))
			}
		}
	}
}

// The work is counted in the records that ranks receive, of which all pairs would be 50 million.
func TestLargeClustersAreSharedOutAndTakeNoQuadraticWork(t *testing.T) {
	const count, ranks = 10_000, 3
	chain := make([]string, count)
	for i := range chain {
		chain[i] = fmt.Sprintf("w%d w%d w%d w%d", i, i+1, i+2, i+3)
	}
	shuffled := slices.Clone(chain)
	rand.New(rand.NewPCG(1, 3)).Shuffle(count, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	o := options{isNear: true, banding: banding{1, 14, 1}, words: words.Standard()}
	for name, texts := range map[string][]string{"copies": slices.Repeat(chain[:1], count), "chain": chain, "shuffled chain": shuffled} {
		folder, documents := writeCorpus(t, texts, 0)
		got, figures := runOn(t, ranks, engine.Options{Threads: 1}, folder, o)
		if got != plainRepeats(documents, o) || figures.OutputRecords != count-1 {
			t.Errorf("%s: a wrong result, of %d rows", name, figures.OutputRecords)
		}
		var all, most int64
		for _, rank := range figures.PerRank {
			all, most = all+rank.ReceivedRecords, max(most, rank.ReceivedRecords)
		}
		t.Logf("%s: %d records, of which one rank received %d", name, all, most)
		if all > 150*count || most > all/2 {
			t.Error("that is too many")
		}
	}
}
