package count_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/count"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

// phraseCorpus has three documents of phrases that next makes.
func phraseCorpus(t *testing.T, next func() string) corpus {
	c := corpus{folder: t.TempDir(), words: map[string][]string{}}
	for document := range 3 {
		var text strings.Builder
		for range 2500 {
			text.WriteString(next() + "\n")
		}
		path := filepath.Join(c.folder, fmt.Sprint(document))
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		c.words[path] = strings.Fields(text.String())
	}
	return c
}

func phrases(seed uint64) map[string]func() string {
	source := func() *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }
	phrase := func(n uint64) string { return fmt.Sprintf("a%d b%d c%d", n, n%97, n) }
	flat, skewed, turn, cycle := source(), rand.NewZipf(source(), 1.2, 1, 1<<20), uint64(0), uint64(0)
	return map[string]func() string{
		"flat":   func() string { return phrase(flat.Uint64()) },
		"skewed": func() string { return phrase(skewed.Uint64()) },
		"tied": func() string { // 25 phrases of 150 each, between ones that never come again
			turn++
			if turn%2 == 0 {
				return phrase(turn % 50)
			}
			return phrase(1000 + turn)
		},
		"all tied": func() string {
			cycle++
			return phrase(cycle % 750)
		},
	}
}

func TestPruningKeepsThePlainRows(t *testing.T) {
	for shape, next := range phrases(7) {
		c := phraseCorpus(t, next)
		for name, options := range map[string]count.Options{
			"top 1":         {Grams: gramsOf(2, 2), Top: 1},
			"top":           {Grams: gramsOf(3, 3), Top: 6},
			"long top":      {Grams: gramsOf(8, 8), Top: 3},
			"lengths":       {Grams: gramsOf(2, 4), Top: 7, MinCount: 3},
			"top documents": {Grams: gramsOf(3, 3), Top: 5, Documents: true},
			"min count":     {Grams: gramsOf(3, 3), MinCount: 10},
			"min count 300": {Grams: gramsOf(1, 2), MinCount: 300, ByCount: true},
		} {
			t.Run(shape+"/"+name, func(t *testing.T) {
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
}

// Stage 1 is the count of all n-grams.
func TestOnlyFlatDataIsCountedInFull(t *testing.T) {
	for shape, wantsFull := range map[string]bool{"flat": true, "skewed": false, "tied": false} {
		c := phraseCorpus(t, phrases(3)[shape])
		options := count.Options{Grams: gramsOf(3, 3), Top: 6}
		options.Rule = words.Standard()
		var explained bytes.Buffer
		settings := engine.Options{Log: zerolog.Nop(), Explain: &explained, Output: output.Options{Stdout: new(bytes.Buffer)}}
		work := func(job *engine.Job) error { return count.Run(job, []string{c.folder}, options) }
		if err := engine.RunInProcess(t.Context(), 2, settings, work); err != nil {
			t.Fatal(err)
		}
		if isFull := strings.Contains(explained.String(), "stage 1,"); isFull != wantsFull {
			t.Errorf("%s: counted in full: %t", shape, isFull)
		}
	}
}
