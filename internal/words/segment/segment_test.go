package segment

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clipperhouse/uax29/v2/sentences"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
)

var (
	anyLineEnd = regexp.MustCompile(`\r\n?`)
	blankLine  = regexp.MustCompile(`\n[ \t]*\n`)
)

// plainContexts is the definition of each kind.
func plainContexts(kind Kind, text string) (found []string) {
	text = anyLineEnd.ReplaceAllString(text, "\n")
	switch kind {
	case Line:
		return strings.Split(text, "\n")
	case Paragraph:
		return blankLine.Split(text, -1)
	case Sentence:
		for _, paragraph := range blankLine.Split(text, -1) {
			for each := sentences.FromString(strings.ReplaceAll(paragraph, "\n", " ")); each.Next(); {
				found = append(found, each.Value())
			}
		}
		return found
	}
	return []string{text}
}

// tails lists, for each word of a split, the words from it to its context's end.
type tails struct {
	words   *words.Scanner
	context []string
	owned   int
	found   []string
}

func (v *tails) Text(piece []byte) error {
	err := v.Borrow(piece)
	v.owned = len(v.context)
	return err
}

func (v *tails) WantsMore() bool { return v.owned > 0 }

func (v *tails) Borrow(piece []byte) error {
	for word := range v.words.Words(piece) {
		v.context = append(v.context, string(word))
	}
	return nil
}

func (v *tails) End() {
	for i := range v.owned {
		v.found = append(v.found, strings.Join(v.context[i:], " "))
	}
	v.context, v.owned = nil, 0
}

func scanTails(ctx context.Context, path, text string, rule *words.Rule, kind Kind, splitSize int64) ([]string, error) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	plan, err := input.List(ctx, []string{path}, input.Options{SplitSize: splitSize})
	if err != nil {
		return nil, err
	}
	visitor := &tails{words: rule.NewScanner()}
	scanner := NewScanner(plan, rule, kind, memory.NewBudget(64<<20), nil, visitor)
	defer scanner.Close()
	for split := range plan.Splits() {
		for document, err := range scanner.Documents(split) {
			if err == nil {
				err = scanner.Scan(document)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return visitor.found, nil
}

var fragments = rapid.SampledFrom([]string{
	" ", " ", " ", "\t", "\n", "\n", "\r", "\r\n", "dog", "Cat", "U", "é", "7", ".", ". ", "!", "?", ",", ")", "\"",
	strings.Repeat(" ", 17), "\u0301", "\u00a0", "\u2029", "猫", "。", "ב",
})

func TestContextsDoNotDependOnSplits(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "text"), t.Context()
	for kind := range Line + 1 {
		t.Run(kind.String(), rapid.MakeCheck(func(t *rapid.T) {
			rule, err := words.Options{Words: rapid.SampledFrom([]string{"standard", "space", "uax29", "verbatim"}).Draw(t, "rule")}.Rule()
			if err != nil {
				t.Fatal(err)
			}
			text := strings.Join(rapid.SliceOfN(fragments, 30, 80).Draw(t, "text"), "")
			want := &tails{words: rule.NewScanner()}
			for _, unit := range plainContexts(kind, text) {
				_ = want.Text([]byte(unit))
				want.End()
			}
			got, err := scanTails(ctx, path, text, rule, kind, rapid.Int64Range(4, 100).Draw(t, "split"))
			if err != nil || !slices.Equal(got, want.found) {
				t.Fatalf("in %q\ngot  %q, %v\nwant %q", text, got, err, want.found)
			}
		}))
	}
}

func TestPhrasesDoNotDependOnSplits(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "text"), t.Context()
	rule := words.Standard().Without([]byte("cat"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(fragments, 30, 80).Draw(t, "text"), "")
		want := &tails{words: rule.NewScanner()}
		for _, sentence := range plainContexts(Sentence, text) {
			scanner, last := rule.NewScanner(), 0
			for range scanner.Words([]byte(sentence)) {
				start, end := scanner.Span()
				if strings.TrimSpace(sentence[last:start]) != "" {
					want.End()
				}
				_ = want.Text([]byte(sentence[start:end]))
				last = end
			}
			want.End()
		}
		got, err := scanTails(ctx, path, text, rule, Phrase, rapid.Int64Range(4, 100).Draw(t, "split"))
		if err != nil || !slices.Equal(got, want.found) {
			t.Fatalf("in %q\ngot  %q, %v\nwant %q", text, got, err, want.found)
		}
	})
}

// recorder keeps the text of each context.
type recorder struct {
	open  string
	found []string
}

func (r *recorder) write(piece []byte) { r.open += string(piece) }

func (r *recorder) end() {
	if r.open != "" {
		r.found, r.open = append(r.found, r.open), ""
	}
}

func cutInPieces(kind Kind, text string, everyCut bool) (found []string, err error) {
	var contexts recorder
	cutter := newCutter(kind, words.Standard(), &contexts, func(failure error) { err = failure })
	boundary := forSentences(words.Standard().Boundary())
	for rest := []byte(text); len(rest) > 0; {
		length := boundary.First(rest)
		if length < 0 || !everyCut {
			length = len(rest)
		}
		cutter.write(rest[:length])
		rest = rest[length:]
	}
	cutter.end()
	return contexts.found, err
}

func FuzzCuttersDoNotDependOnPieces(f *testing.F) {
	f.Add("Wait... 12 (34) what?\r\n \r\nMr. 5 Smith\rof the U.S. left.\"  Then\n\n猫。犬!x")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		for kind := range Line + 1 {
			whole, _ := cutInPieces(kind, text, false)
			pieces, _ := cutInPieces(kind, text, true)
			if !slices.Equal(whole, pieces) || strings.Join(whole, "") != text {
				t.Fatalf("%s of %q:\nwhole  %q\npieces %q", kind, text, whole, pieces)
			}
		}
	})
}

func TestUnicodeSentenceBreaks(t *testing.T) {
	cases, err := os.ReadFile(harness.Corpus(t, "unicode", "SentenceBreakTest.txt"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(cases)) {
		line, _, _ = strings.Cut(line, "#")
		var want recorder
		for field := range strings.FieldsSeq(line) {
			if point, err := strconv.ParseInt(field, 16, 32); err == nil {
				want.open += string(rune(point))
			} else if field == "÷" {
				want.end()
			}
		}
		text := strings.Join(want.found, "")
		if text == "" || strings.ContainsAny(text, "\r\n") { // here a line end is a space
			continue
		}
		checked++
		if got, _ := cutInPieces(Sentence, text, true); !slices.Equal(got, want.found) {
			t.Errorf("got %+q, want %+q", got, want.found)
		}
	}
	if checked < 300 {
		t.Errorf("only %d cases were read", checked)
	}
}

func TestPaddingAfterAFullStopIsReadOnce(t *testing.T) {
	first := "End." + strings.Repeat(" ", 1<<20)
	if got, err := cutInPieces(Sentence, first+"Été", false); err != nil || !slices.Equal(got, []string{first, "Été"}) {
		t.Errorf("got %d sentences, %v", len(got), err)
	}
}

func TestASentenceThatIsNeverDecidedIsRefused(t *testing.T) {
	numbers := strings.Repeat("1"+strings.Repeat(" ", 1<<20), 5)
	if _, err := cutInPieces(Sentence, "Totals "+numbers, true); err != nil {
		t.Errorf("without a full stop: %v", err)
	}
	if _, err := cutInPieces(Sentence, "Totals. "+numbers, true); !errors.Is(err, errUndecided) {
		t.Errorf("after a full stop: got %v", err)
	}
}

func TestSkippingPlainTextMovesNoSentenceEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		alphabet := "...   aaB1!?)\",#" + rapid.SampledFrom([]string{"", "éЖ\u0301", "é\u0301。”\u0085\u00a0"}).Draw(t, "others")
		text := rapid.StringOfN(rapid.RuneFrom([]rune(alphabet)), 200, 400, -1).Draw(t, "text")
		for _, inPieces := range []bool{false, true} {
			if got, err := cutInPieces(Sentence, text, inPieces); err != nil || !slices.Equal(got, plainContexts(Sentence, text)) {
				t.Fatalf("in pieces %v: %q, %v", inPieces, got, err)
			}
		}
	})
}

func TestEachCharacterEndsSentencesAsInTheLibrary(t *testing.T) {
	for r := range rune(0x600) {
		for _, form := range []string{"a_ B", "Some words_ And more", "a._B", "_.B", "a._ B", "a. _B", "a! _ b", "a.) _ b", "a. 1_ b"} {
			text := strings.ReplaceAll(form, "_", string(r))
			if got, _ := cutInPieces(Sentence, text, false); r != '\r' && r != '\n' && !slices.Equal(got, plainContexts(Sentence, text)) {
				t.Errorf("%q is cut into %q", text, got)
			}
		}
	}
}

type discard struct{}

func (discard) write([]byte) {}
func (discard) end()         {}

func BenchmarkSentencesBesideLibrary(b *testing.B) {
	text := []byte(strings.Repeat(`The U.S. sold 3.5 tons (e.g. of tea) to a café. "Was that all?" Nobody could say for sure. `, 1000))
	b.Run("ours", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for cutter := (sentenceCutter{next: discard{}}); b.Loop(); {
			cutter.write(text)
			cutter.end()
		}
	})
	b.Run("library", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			for each := sentences.FromBytes(text); each.Next(); {
			}
		}
	})
}
