package phrase

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

func ruleNamed(t testing.TB, name string) *words.Rule {
	rule, err := words.Options{Words: name}.Rule()
	if err != nil {
		t.Fatal(err)
	}
	return rule
}

func TestParseFollowsTheRule(t *testing.T) {
	for _, test := range []struct {
		rule, text, want string
		isLossy          bool
	}{
		{"standard", " United\tSTATES, ", "united states", false},
		{"standard", "Terror* of * *ING un*able", "terror* of * *ing un*able", false},
		{"standard", "don’* anti-* 19*", "don'* anti * 19*", false},
		{"standard", "ΚΟΣ*", "κοσ*", false},
		{"standard", "软件 软* 软 *", "软 件 软* 软 *", false},
		{"standard", "C++", "c", true},
		{"verbatim", `C++ (*) \*`, `C + + ( * ) \*`, false},
		{"space", `a\*b*`, `a\*b*`, false},
		{`regex:\d+`, "19* * 7", "19* * 7", false},
	} {
		got, err := Parse(ruleNamed(t, test.rule), test.text)
		if err != nil || got.String() != test.want || got.Lossy != test.isLossy {
			t.Errorf("%+v: got %q, %t, %v", test, got, got.Lossy, err)
		}
	}
	rule := words.Standard().Without([]byte("of the"))
	if got, _ := Parse(rule, "State of the Union"); got.String() != "state union" || !got.Lossy {
		t.Errorf("with stop words: got %q, %t", got, got.Lossy)
	}
	for _, text := range []string{"", " ", "?!", `\*`, "of the"} {
		if _, err := Parse(rule, text); !errors.Is(err, ErrNoWords) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a* \\* *b*c 软*\xff")
	rules := []*words.Rule{words.Standard(), ruleNamed(f, "verbatim"), ruleNamed(f, "regex:[a-c]|.1")}
	f.Fuzz(func(t *testing.T, text string) {
		set := NewSet(memory.NewBudget(0))
		defer set.Close()
		for _, rule := range rules {
			p, err := Parse(rule, text)
			if err == nil {
				set.Add(p)
			}
			if (err == nil) != (p.Len() > 0) {
				t.Errorf("%q has %d words, and the error %v", p, p.Len(), err)
			}
		}
	})
}

type quietTask struct {
	input.Observer // for the calls that plain text never makes
	budget         *memory.Budget
}

func (t quietTask) Memory() *memory.Budget           { return t.budget }
func (quietTask) Err() error                         { return nil }
func (quietTask) Warn(string, string)                {}
func (quietTask) Tally(int) *input.Tally             { return new(input.Tally) }
func (quietTask) Advance(int64)                      {}
func (quietTask) WarnCountFrom(int64, string, int64) {}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type place struct{ phrase, end int }

func plainMatches(phrases [][]string, text []string) map[place]int {
	found := map[place]int{}
	for number, terms := range phrases {
		for start := 0; start+len(terms) <= len(text); start++ {
			if slices.EqualFunc(terms, text[start:][:len(terms)], func(term, word string) bool { return must(path.Match(term, word)) }) {
				found[place{number, start + len(terms)}]++
			}
		}
	}
	return found
}

func TestScannerMatchesAPlainSearch(t *testing.T) {
	file := filepath.Join(t.TempDir(), "text")
	rapid.Check(t, func(t *rapid.T) {
		term := rapid.OneOf(rapid.StringMatching(`[abé]{1,2}`), rapid.StringMatching(`[abé*]{1,4}`), rapid.Just("*"))
		phrases := rapid.SliceOfN(rapid.SliceOfN(term, 1, 4), 1, 30).Draw(t, "phrases")
		vocabulary := rapid.SliceOfN(rapid.StringMatching(`[abé]{1,3}`), 1, 9).Draw(t, "vocabulary")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		text := make([]string, rapid.SampledFrom([]int{0, 1, 3, 50, 900}).Draw(t, "words"))
		for i := range text {
			text[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		gap := strings.Repeat(" ", rapid.SampledFrom([]int{0, 200}).Draw(t, "gap")) + "\n"
		if err := os.WriteFile(file, []byte("\ufeff"+strings.ToUpper(strings.Join(text, gap))), 0o666); err != nil {
			t.Fatal(err)
		}
		splitSize := int64(1+len(text)*len(gap)) / rapid.Int64Range(1, 9).Draw(t, "splits")
		plan := must(input.List(context.Background(), []string{file}, input.Options{SplitSize: splitSize}))
		budget := memory.NewBudget(rapid.SampledFrom([]int64{100, 1 << 24}).Draw(t, "memory"))
		set := NewSet(budget)
		defer set.Close()
		for _, terms := range phrases {
			set.Add(must(Parse(words.Standard(), strings.Join(terms, " "))))
		}

		got, own, borrowed := map[place]int{}, 0, 0
		scanner := NewScanner(set, plan, words.Standard(), quietTask{budget: budget}, Sink{
			Begin: func(*input.Document) bool { return true },
			Add: func(s Stretch) {
				for _, match := range s.Matches {
					got[place{int(match.Phrase), own + borrowed + int(match.End)}]++
				}
				own += s.Words
				borrowed += oneIf(s.IsBorrowed)
				if s.IsLast {
					borrowed = 0
				}
			},
		})
		defer scanner.Close()
		for split := range plan.Splits() {
			if err := scanner.Scan(split); err != nil {
				t.Fatal(err)
			}
		}
		if want := plainMatches(phrases, text); own != len(text) || !maps.Equal(got, want) {
			t.Fatalf("%d words with %d matches, want %d with %d", own, len(got), len(text), len(want))
		}
	})
}

func TestASetKeepsItsPhrasesAsItGrows(t *testing.T) {
	const phrases = 3000
	budget := memory.NewBudget(1 << 24)
	set := NewSet(budget)
	for i := range phrases {
		set.Add(must(Parse(words.Standard(), fmt.Sprintf("a%d b%d* c", i%50, 1000+i))))
	}
	m := matcher{classes: newClasses(set, budget)}
	for i := range phrases {
		var text []uint32
		for word := range strings.FieldsSeq(fmt.Sprintf("a%d b%dx c", i%50, 1000+i)) {
			number, _ := m.number([]byte(word))
			text = append(text, number)
		}
		if got := m.match(append(text, numbers.Break), true); !slices.Equal(got, []Match{{uint32(i), 3}}) {
			t.Fatalf("phrase %d: %v", i, got)
		}
	}
	m.known.Close()
	set.Close()
	if budget.Used() != 0 {
		t.Errorf("%d bytes are still in use", budget.Used())
	}
}
