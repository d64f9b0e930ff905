package tokens

import (
	"maps"
	"strings"
	"testing"

	uax29 "github.com/clipperhouse/uax29/v2/words"
	"github.com/google/go-cmp/cmp"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words"
)

// checkVerbatim holds the counter to the segments that the library finds in the whole text.
func checkVerbatim(t *testing.T, text string) {
	t.Helper()
	want, got := map[string]uint64{}, map[string]uint64{}
	for segments := uax29.FromString(text); segments.Next(); {
		word := segments.Value()
		word = word[strings.LastIndexAny(word, " \t")+1:]
		if strings.TrimSpace(word) != "" && len(word) <= words.Longest {
			want[word]++
		}
	}
	rule := mustRule(t, words.Options{Words: "verbatim"})
	counter := NewCounter(rule, memory.NewBudget(0), &mapSink{t: t, counts: got})
	defer counter.Close()
	counter.Add([]byte(text))
	counter.Drain()
	if !maps.Equal(want, got) {
		t.Errorf("%.2000s", cmp.Diff(want, got))
	}
}

func TestVerbatimWordsAreUnicodesSegments(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		checkVerbatim(t, string(awkwardText(1, 100_000)))
		checkVerbatim(t, string(withoutZeros(awkwardText(2, 1_000_000))))
	})
}

func FuzzVerbatimWordsAreUnicodesSegments(f *testing.F) {
	f.Add("Don't (a_b:c) 1,5; א\"א' \u0301x.\u00ady 中。🇦🇦🇦\u200d👍")
	f.Fuzz(func(t *testing.T, text string) { checkVerbatim(t, strings.ToValidUTF8(text, "\ufffd")) })
}
