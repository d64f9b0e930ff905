package tokens

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/icu"
)

// awkwardText mixes what stands at the edges of the token and word rules.
func awkwardText(seed uint64, size int) []byte {
	parts := []string{
		" ", " ", " ", "\n", "\x00", "-", "'", ".", ",", "’", "@", "[", "`", "{", "/", ":", "a", "Z", "I", "z", "A", "0", "9",
		"the", "Σ", "é", "\u0307", "\u00ad", "\u200d", "中", "䷀", "鿿", "ꀀ", "㐀", "あ", "ん", "ア", "\u3099", "，", "слово", "हिन्दी",
		"_", ";", `"`, "א", "🇦", "👍", "\u3000", "\u202f",
		"l", "L'", "·", "״", "׳", "İ", "\u200c", "ing", "ภาษา",
		strings.Repeat("x", 11), strings.Repeat("Y", 23),
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var text []byte
	for len(text) < size {
		part := parts[random.IntN(len(parts))]
		if random.IntN(2000) == 0 {
			part = strings.Repeat(part, random.IntN(3*pieceSize)/len(part))
		}
		text = append(text, part...)
	}
	return text
}

// withoutZeros lets --words space use a cutter, and adds the bytes around white space.
func withoutZeros(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte{0}, []byte("\b\t\x0e\v\x1f\r!\f\u00a0"))
}

func onEachPath(t *testing.T, test func(*testing.T)) {
	t.Helper()
	defer func(vectors, wide bool) { useVectors, useAVX512 = vectors, wide }(useVectors, useAVX512)
	if useAVX512 {
		t.Run("AVX-512", test)
	}
	if useAVX512 = false; useVectors {
		t.Run("AVX2", test)
	}
	useVectors = false
	t.Run("portable", test)
}

func mustRule(tb testing.TB, options words.Options) *words.Rule {
	tb.Helper()
	if _, err := icu.Version(); err != nil && options.Language == "zh" {
		tb.Skip("ICU is not installed")
	}
	rule, err := options.Rule()
	if err != nil {
		tb.Fatal(err)
	}
	return rule
}

// cutToken is a hashed key, and the long token that it stands for, if any.
type cutToken struct {
	key  slot
	long string
}

func allTokens(c *cutter, text []byte, cut func(*cutter, []byte) int) (tokens []cutToken) {
	for len(text) > 0 {
		c.piece, c.keyCount, c.longCount = text, 0, 0
		text = text[cut(c, text):]
		first := len(tokens)
		for _, key := range c.batch() {
			tokens = append(tokens, cutToken{key: key})
		}
		for _, i := range c.longKeys() {
			start := int(c.starts[i])
			tokens[first+int(i)].long = string(c.piece[start:c.tokenEnd(start)])
		}
	}
	return tokens
}

// vectorCheck returns a check that the vector code cuts a text as the portable does.
func vectorCheck(tb testing.TB) func(t *testing.T, text []byte) {
	tb.Helper()
	if !useVectors {
		tb.Skip("this processor has no vector path")
	}
	standard, spaced := newCutter(words.Standard()), newCutter(mustRule(tb, words.Options{Words: "space"}))
	verbatim := newCutter(mustRule(tb, words.Options{Words: "verbatim"}))
	return func(t *testing.T, text []byte) {
		t.Helper()
		for c, text := range map[*cutter][]byte{standard: text, spaced: withoutZeros(text), verbatim: withoutZeros(text)} {
			if want, got := allTokens(c, text, (*cutter).cutPortable), allTokens(c, text, (*cutter).cutVector); !slices.Equal(want, got) {
				t.Errorf("%.2000s", cmp.Diff(want, got, cmp.AllowUnexported(cutToken{}, slot{})))
			}
		}
	}
}

func TestVectorCutsAsPortable(t *testing.T) {
	check := vectorCheck(t)
	for size := range 130 {
		check(t, awkwardText(uint64(size), 4*pieceSize)[:pieceSize-65+size])
		check(t, awkwardText(uint64(size), size))
	}
	check(t, awkwardText(1, 300_000))
	check(t, bytes.Repeat([]byte{0xE4}, 3*pieceSize))
	check(t, bytes.Repeat([]byte("abcdefghijklmnopqrstuvwxy "), pieceSize))
}

func FuzzVectorCutsAsPortable(f *testing.F) {
	check := vectorCheck(f)
	f.Add(awkwardText(1, 200), uint8(70))
	f.Fuzz(func(t *testing.T, text []byte, inFirstPiece uint8) {
		check(t, text)
		check(t, append(bytes.Repeat([]byte(" "), pieceSize-int(inFirstPiece)), text...))
	})
}

var everyRule = []words.Options{
	{}, {KeepCase: true}, {Words: "space"}, {Words: "space", KeepCase: true}, {Words: "verbatim"},
	{Words: "uax29"}, {Words: `regex:\pL+`},
	{Language: "tr"}, {Language: "ca"}, {Language: "he"}, {Language: "he", KeepCase: true}, {Language: "fa"},
	{Language: "it", Stem: true}, {Language: "zh"},
}

// sizeFor spends less on the languages, which share their cutters with the other rules.
func sizeFor(options words.Options) int {
	if options.Language != "" {
		return 60_000
	}
	return 400_000
}

func TestCounterAgreesWithTheScanner(t *testing.T) {
	for seed, options := range everyRule {
		rule, text, want := mustRule(t, options), awkwardText(uint64(seed), sizeFor(options)), map[string]uint64{}
		for word := range rule.NewScanner().Words(slices.Concat(text, []byte("\n"), text, []byte("\n"), withoutZeros(text))) {
			want[string(word)]++
		}
		onEachPath(t, func(t *testing.T) {
			for _, limit := range []int64{0, 1 << 30} {
				budget, got := memory.NewBudget(limit), map[string]uint64{}
				counter := NewCounter(rule, budget, &mapSink{t: t, counts: got})
				counter.Add(text)
				counter.Add(text)
				counter.Add(withoutZeros(text))
				counter.Drain()
				counter.Close()
				if !maps.Equal(want, got) || budget.Used() != 0 {
					t.Errorf("%+v under %d bytes: %d bytes not freed\n%.2000s", options, limit, budget.Used(), cmp.Diff(want, got))
				}
			}
		})
	}
}

func TestIndexAgreesWithTheScanner(t *testing.T) {
	for seed, options := range everyRule {
		known := map[string]uint32{}
		id := func(word []byte) (uint32, bool) {
			if _, found := known[string(word)]; !found {
				known[string(word)] = uint32(len(known))
			}
			return known[string(word)], len(word)%5 != 0
		}
		keptWords := func(yield func([]byte, uint32) bool) {
			for word := range known {
				if number, kept := id([]byte(word)); kept && !yield([]byte(word), number) {
					return
				}
			}
		}
		rule, text := mustRule(t, options), withoutZeros(awkwardText(uint64(seed), sizeFor(options)))
		var want []uint32
		var breaks []int
		end := 0
		for line := range bytes.Lines(text) {
			for word := range rule.NewScanner().Words(line) {
				if number, kept := id(word); kept {
					want = append(want, number)
				}
			}
			if end += len(line); text[end-1] == '\n' && len(line)%2 == 0 {
				want, breaks = append(want, Break), append(breaks, end-1)
			}
		}
		onEachPath(t, func(t *testing.T) {
			for limit, preload := range map[int64]bool{0: true, 1 << 29: false, 1 << 30: true} {
				index := NewIndex(rule, memory.NewBudget(limit), id)
				if preload {
					index.Preload(len(known), keptWords)
				}
				if got := index.Append(nil, text, breaks); !slices.Equal(want, got) {
					t.Errorf("%+v under %d bytes: %d ids differ from the %d expected", options, limit, len(got), len(want))
				}
				index.Close()
			}
		})
	}
}

func TestStringsAgreeWithTheScanner(t *testing.T) {
	for _, options := range everyRule {
		rule := mustRule(t, options).WithoutWords([]string{"the"})
		text := append(withoutZeros(awkwardText(7, 60_000)), " \xffa b\xff "...)
		var want []string
		for word := range rule.NewScanner().Words(text) {
			want = append(want, string(word))
		}
		onEachPath(t, func(t *testing.T) {
			got := slices.Collect(func(yield func(string) bool) { NewStrings(rule).Each(text, yield) })
			if !slices.Equal(want, got) {
				t.Errorf("%+v: %.2000s", options, cmp.Diff(want, got))
			}
		})
	}
}

func TestAPreloadedIndexAsksAgainOnceItsTableWasEmptied(t *testing.T) {
	const count = 3 * fewestSlots
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, "é%d the other ", i)
	}
	asked := 0
	index := NewIndex(words.Standard(), memory.NewBudget(0), func(word []byte) (uint32, bool) {
		asked++
		return 7, string(word) != "other"
	})
	defer index.Close()
	index.Preload(1, func(yield func([]byte, uint32) bool) { yield([]byte("the"), 7) })
	if ids := index.Append(nil, []byte("The other"), nil); len(ids) != 1 || asked > 0 {
		t.Errorf("got %v after %d questions", ids, asked)
	}
	if ids := index.Append(nil, text, nil); len(ids) != 2*count {
		t.Errorf("got %d ids, want %d", len(ids), 2*count)
	}
}

// BenchmarkCounter counts the file that RANKFOLD_TEXT names.
func BenchmarkCounter(b *testing.B) {
	text, err := os.ReadFile(os.Getenv("RANKFOLD_TEXT"))
	if err != nil {
		b.Skip("set RANKFOLD_TEXT to a text file")
	}
	counter := NewCounter(words.Standard(), memory.NewBudget(1<<30), &mapSink{t: b, counts: map[string]uint64{}})
	defer counter.Close()
	counter.Add(text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		counter.Add(text)
	}
}
