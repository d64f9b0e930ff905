package words_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/words"
)

func mustRule(t testing.TB, options words.Options) *words.Rule {
	t.Helper()
	rule, err := options.Rule()
	if err != nil && strings.Contains(err.Error(), "ICU") {
		t.Skip("ICU is not installed")
	}
	if err != nil {
		t.Fatal(err)
	}
	return rule
}

func cut(rule *words.Rule, text string) (all []string) {
	for word := range rule.NewScanner().Words([]byte(text)) {
		all = append(all, string(word))
	}
	return all
}

func TestRules(t *testing.T) {
	standard, keepCase := words.Options{}, words.Options{KeepCase: true}
	longest, accents := strings.Repeat("a", words.Longest), strings.Repeat("\u0301", 40)
	for _, c := range []struct {
		options    words.Options
		text, want string
	}{
		{standard, "Dog dog. _dog_ well-known", "dog dog dog well known"},
		{standard, "Don’t 'tis dogs' o''clock '90's", "don't tis dogs o clock 90's"},
		{standard, "U.S. 1,000.5 a,b a.1 1.a e\u0301.g ٣,٤", "u.s 1,000.5 a b a 1 1 a é.g ٣,٤"},
		{standard, "hy\u00adphen a\u200d.\u2060b \ufeff \u0301x", "hyphen a.b x"},
		{standard, "中文abc か\u3099きカタカナ a'中", "中 文 abc が き カタカナ a 中"},
		{standard, "İ I\u0307 ΟΔΟΣ Σ 1Σ oﬃce Ｗ x² ͺa J\u030c", "i i οδος σ 1σ office w x _ͅa ǰ"},
		{standard, "a\xffb\xe4", "a b"},
		{standard, "E" + accents + "\u0323", "ẹ" + accents},
		{standard, longest + "\u00ad " + longest + "a b", longest + " b"},
		{keepCase, "Don’t ΟΔΟΣ Oﬃce οδοσ", "Don't ΟΔΟΣ Office οδοσ"},
		{words.Options{Words: "space"}, "Dog,\t_ﬁÉ_\u00a0x\r\n-", "dog, _ﬁé_\u00a0x -"},
		{words.Options{Words: "uax29"}, "Snake_case, can’t 3.5% — 中文", "snake_case can't 3.5 中 文"},
		{words.Options{Words: "verbatim"}, "Can’t, (ﬁ_x)... 3.5%\u00a0中文 \u0301a", "Can’t , ( ﬁ_x ) . . . 3.5 % 中 文 \u0301 a"},
		{words.Options{Words: `regex:[#@]\w+|^x*`}, "a #Go x\r@Me\nxx", "#go @me xx"},
		{words.Options{Words: `regex:New\sYork`}, "New York New\nYork", "new_york"},
	} {
		if got := strings.Join(cut(mustRule(t, c.options), c.text), " "); got != c.want {
			t.Errorf("%+v cuts %.80q into %.80q, not %.80q", c.options, c.text, got, c.want)
		}
	}
}

func TestBadRulesAreUsageErrors(t *testing.T) {
	for _, name := range []string{"Standard", "regex", "regex:", "regex:(", "regex:(?<=a)b"} {
		if _, err := (words.Options{Words: name}).Rule(); fault.KindOf(err) != fault.Usage {
			t.Errorf("--words %s gives %v", name, err)
		}
	}
}

var awkwardText = rapid.StringOf(rapid.RuneFrom([]rune("aZ19 \t\n\r'’.,:_-\"\u00ad\u200d\u0301\uff9e中あア、。א\ufffd;🇦👍")))

func TestCutsChangeNoWord(t *testing.T) {
	for _, name := range []string{"standard", "verbatim", "uax29", "space", `regex:\b\pL+`, `regex:a.Z|^1|9$`, `regex:[^a]+`} {
		checkCuts(t, words.Options{Words: name}, awkwardText)
	}
}

func checkCuts(t *testing.T, options words.Options, texts *rapid.Generator[string]) {
	t.Helper()
	rule := mustRule(t, options)
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		var pieces []string
		for rest := text; rest != ""; {
			at := rule.Boundary().First([]byte(rest))
			if at < 0 {
				at = len(rest)
			}
			pieces, rest = append(pieces, cut(rule, rest[:at])...), rest[at:]
		}
		if whole := cut(rule, text); !slices.Equal(whole, pieces) {
			t.Fatalf("%+v: %q whole, %q in pieces", options, whole, pieces)
		}
	})
}

func TestShortenKeepsTheWords(t *testing.T) {
	for _, name := range []string{"standard", "space", "verbatim"} {
		rule := mustRule(t, words.Options{Words: name})
		for _, repeated := range []string{"a", "я", "1,", "a.", "\u0301"} {
			if name == "verbatim" && repeated == "\u0301" {
				repeated = "a\u0301" // it shortens only up to a letter or digit
			}
			for _, around := range [][2]string{{"x", "y"}, {"中", "b"}, {"1.a", "1.z"}} {
				text := around[0] + strings.Repeat(repeated, 30_000) + around[1]
				short := string(rule.Boundary().Shorten([]byte(text)))
				if len(short) > 20_000 || !utf8.ValidString(short) || !slices.Equal(cut(rule, short), cut(rule, text)) {
					t.Errorf("%s: %.10q… became %d bytes with the words %q", name, text, len(short), cut(rule, short))
				}
			}
		}
	}
}

func TestVerbatimCutsTextWithoutSpaces(t *testing.T) {
	boundary := mustRule(t, words.Options{Words: "verbatim"}).Boundary()
	for _, repeated := range []string{"a,", ".", "a/", "中", "ภาษา", "👍\ufe0f"} {
		if boundary.First([]byte(strings.Repeat(repeated, 5))) < 0 {
			t.Errorf("there is no cut in a run of %q", repeated)
		}
	}
}

func TestUnicodeWordBreaks(t *testing.T) {
	cases, err := os.ReadFile(harness.Corpus(t, "unicode", "WordBreakTest.txt"))
	if err != nil {
		t.Fatal(err)
	}
	rule, checked := mustRule(t, words.Options{Words: "uax29"}), 0
	for line := range strings.Lines(string(cases)) {
		line, _, _ = strings.Cut(line, "#")
		var text string
		var want, got []string
		for segment := range strings.SplitSeq(line, "÷") {
			start := len(text)
			for field := range strings.FieldsSeq(strings.ReplaceAll(segment, "×", "")) {
				point, _ := strconv.ParseInt(field, 16, 32)
				text += string(rune(point))
			}
			if strings.ContainsFunc(text[start:], func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) }) {
				want = append(want, text[start:])
			}
		}
		rule.Spans([]byte(text), func(start, end int) bool {
			got = append(got, text[start:end])
			return true
		})
		// U+2701 has been no pictograph since Unicode 17, which the segmenter follows.
		if !slices.Equal(got, want) && !strings.Contains(line, "2701") {
			t.Errorf("%s: got %+q", line, got)
		}
		checked += len(want)
	}
	if checked < 1000 {
		t.Errorf("only %d words were checked", checked)
	}
}

func FuzzWordsAreCleanText(f *testing.F) {
	f.Add("Don’t ﷺ İ\u0301 \xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, word := range cut(words.Standard(), text) {
			if word == "" || !utf8.ValidString(word) || strings.ContainsAny(word, " \t\n\x00") {
				t.Errorf("%q has the word %q", text, word)
			}
		}
	})
}
