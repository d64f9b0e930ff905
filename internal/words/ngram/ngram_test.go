package ngram

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
)

type quietTask struct{ budget *memory.Budget }

func (quietTask) Warn(_, _ string)                   {}
func (quietTask) Advance(int64)                      {}
func (quietTask) Count(string, int64)                {}
func (quietTask) WarnCountFrom(int64, string, int64) {}
func (t quietTask) Memory() *memory.Budget           { return t.budget }

func TestEachRunIsFoundOnceWhereverTheFileIsSplit(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "text"), t.Context()
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching("[a-c]{1,3}"), 0, 12), 1, 6).Draw(t, "lines")
		options := Options{N: rapid.IntRange(1, 5).Draw(t, "n"), Context: segment.Line}
		var text string
		var want, got []string
		for _, line := range lines {
			text += strings.ToUpper(strings.Join(line, " -- ")) + "\n"
			for i := 0; i+options.N <= len(line); i++ {
				want = append(want, strings.Join(line[i:i+options.N], " "))
			}
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		plan, err := input.List(ctx, []string{path}, input.Options{SplitSize: rapid.Int64Range(3, 60).Draw(t, "split")})
		if err != nil {
			t.Fatal(err)
		}
		scanner := NewScanner(plan, words.Standard(), options, quietTask{memory.NewBudget(64 << 20)}, func(_ *input.Document, gram []byte) {
			got = append(got, string(gram))
		})
		defer scanner.Close()
		for split := range plan.Splits() {
			if err := scanner.Scan(split); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
