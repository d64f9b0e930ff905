package summary

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

// corpus writes records of many groups in turn, and files that are cut between splits.
func corpus(t *testing.T) (folder string, byGroup map[string][]string) {
	folder, byGroup = t.TempDir(), map[string][]string{}
	random := rand.New(rand.NewPCG(5, 6))
	zipf := rand.NewZipf(random, 1.05, 2, 50_000)
	draw := func(words int) string {
		var text []byte
		for range words {
			text = fmt.Appendf(text, "%s%d ", []string{"é", "É", "w"}[random.IntN(3)], zipf.Uint64())
		}
		return string(text)
	}
	write := func(name, content string) {
		name = filepath.Join(folder, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	var records strings.Builder
	for range 900 {
		group, text := fmt.Sprint("g", random.IntN(1+random.IntN(200))), draw(random.IntN(1+random.IntN(90)))
		fmt.Fprintf(&records, "{\"kind\": %q, \"text\": %q}\n", group, text)
		byGroup[group] = append(byGroup[group], text)
	}
	write("a.jsonl", records.String())
	for i, text := range []string{draw(20_000), "", draw(9) + strings.Repeat("x", 700_000) + " " + draw(3000)} {
		write(fmt.Sprintf("kind=g1/%d.txt", i), text)
		byGroup["g1"] = append(byGroup["g1"], text)
	}
	return folder, byGroup
}

func plainRow(group string, texts []string) string {
	var lengths []int
	var empty, total, bytes int
	distinct := map[string]bool{}
	for _, text := range texts {
		found := slices.DeleteFunc(strings.Fields(strings.ToLower(text)), func(word string) bool { return len(word) > words.Longest })
		for _, word := range found {
			distinct[word] = true
		}
		if len(found) == 0 {
			empty++
		}
		lengths, total, bytes = append(lengths, len(found)), total+len(found), bytes+len(text)
	}
	slices.Sort(lengths)
	return fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", group, len(texts), empty, total, len(distinct), bytes,
		lengths[0], lengths[(len(lengths)-1)/2], lengths[len(lengths)-1])
}

func TestRowsMatchAPlainCount(t *testing.T) {
	folder, byGroup := corpus(t)
	wanted := map[string]string{"": plainRow("(all)", slices.Concat(slices.Collect(maps.Values(byGroup))...))}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		wanted["kind"] += plainRow(group, byGroup[group])
	}
	for field, want := range wanted {
		for ranks, settings := range map[int]engine.Options{1: {}, 2: {SplitSize: 300_000}, 4: {Memory: 1 << 20, SplitSize: 5000}} {
			var result strings.Builder
			settings.Output, settings.Log = output.Options{Stdout: &result}, zerolog.Nop()
			o := options{rule: words.Standard()}
			o.groups.Field = field
			err := cmp.Or(o.groups.Prepare(&o.input), engine.RunInProcess(context.Background(), ranks, settings, func(job *engine.Job) error {
				return run(job, []string{folder}, o)
			}))
			if _, got, _ := strings.Cut(result.String(), "\n"); err != nil || got != want {
				t.Errorf("by %q at %d ranks: %v; got\n%.400s\nwant\n%.400s", field, ranks, err, got, want)
			}
		}
	}
}
