package words_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/icu"
)

func TestDictionaryWords(t *testing.T) {
	for language, c := range map[string][2]string{
		"zh": {"我们喜欢软件。Snake_case 中文Go语言，𠮷〇", "我们 喜欢 软件 snake case 中文 go 语言 𠮷 〇"},
		"ja": {"私は東京でコーヒーを飲む", "私 は 東京 で コーヒー を 飲む"},
		"th": {"ฉันรักภาษาไทย", "ฉัน รัก ภาษา ไทย"},
		"lo": {"ຂ້ອຍຮັກເຈົ້າ", "ຂ້ອຍ ຮັກ ເຈົ້າ"},
		"km": {"ខ្ញុំស្រឡាញ់អ្នក", "ខ្ញុំ ស្រឡាញ់ អ្នក"},
		"my": {"ကျွန်တော်ရေသောက်", "ကျွန်တော် ရေသောက်"},
	} {
		if got := strings.Join(cut(mustRule(t, words.Options{Language: language}), c[0]), " "); got != c[1] {
			t.Errorf("%s: got %q, want %q", language, got, c[1])
		}
	}
}

func TestLongStretchesKeepTheirWords(t *testing.T) {
	rule := mustRule(t, words.Options{Language: "zh"})
	for _, sentence := range []string{"我们喜欢软件", "ฉันรักภาษาไทย"} {
		if got := cut(rule, strings.Repeat(sentence, 3000)); !slices.Equal(got, slices.Repeat(cut(rule, sentence), 3000)) {
			t.Errorf("%s, repeated, has other words: %d", sentence, len(got))
		}
	}
	if got := cut(rule, "我们"+strings.Repeat("a", 40_000)+"喜欢"); !slices.Equal(got, []string{"我们", "喜欢"}) {
		t.Errorf("around a word that is too long there are %.40q", got)
	}
}

func TestBatchesChangeNoWord(t *testing.T) {
	rule := mustRule(t, words.Options{Language: "ja"})
	pieces := strings.Fields("中 国 人 〇 ー ア の 東京 コーヒー ภาษา ไทย ก ั ๆ ฯ ខ្ញុំ ເຈົ້າ 𠮷 é go 1 ' \u00ad")
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	var want []string
	for i := range 9000 {
		line := "plain"
		if i/3000 != 1 {
			line = ""
			for range 1 + random.IntN(6) + i%1000/999*8000 { // now and then longer than a window
				line += pieces[random.IntN(len(pieces))]
			}
		}
		text.WriteString(line + "。")
		want = append(want, cut(rule, line)...)
	}
	if got := cut(rule, text.String()); !slices.Equal(got, want) {
		t.Errorf("the text has %d words, and its stretches %d", len(got), len(want))
	}
}

var declarations = map[string]string{"zh": "chinese.txt", "ja": "japanese.txt", "th": "thai.txt"}

func isWord(segment []byte) bool {
	return bytes.ContainsFunc(segment, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

func TestWordsAreThoseThatICUFindsInTheWholeText(t *testing.T) {
	for language, file := range declarations {
		rule := mustRule(t, words.Options{Language: language})
		text, err := os.ReadFile(harness.Corpus(t, "languages", file))
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		icu.NewBreaker().Segments(text, func(start, end int) bool {
			if isWord(text[start:end]) {
				want = append(want, rule.Fold(string(text[start:end])))
			}
			return true
		})
		if got := cut(rule, string(text)); !slices.Equal(got, want) || len(got) < 1000 {
			t.Errorf("%s: %d words, and ICU has %d", language, len(got), len(want))
		}
	}
}

type sentence struct {
	text  []byte
	words [][2]int
}

// onTreebanks runs a benchmark on the PUD treebanks in the folder that RANKFOLD_PUD names.
func onTreebanks(b *testing.B, run func(*testing.B, *words.Rule, []sentence)) {
	for _, language := range []string{"zh", "ja", "th"} {
		b.Run(language, func(b *testing.B) {
			file, err := os.ReadFile(filepath.Join(os.Getenv("RANKFOLD_PUD"), language+"_pud-ud-test.conllu"))
			if err != nil {
				b.Skip("set RANKFOLD_PUD to a folder with the treebanks")
			}
			run(b, mustRule(b, words.Options{Language: language}), readTreebank(b, file))
		})
	}
}

func readTreebank(b *testing.B, file []byte) (all []sentence) {
	at := 0
	for line := range bytes.Lines(file) {
		if text, found := bytes.CutPrefix(line, []byte("# text = ")); found {
			all, at = append(all, sentence{text: text}), 0
		} else if cells := bytes.Split(line, []byte("\t")); len(cells) == 10 && !bytes.ContainsAny(cells[0], "-.") {
			s, form := &all[len(all)-1], cells[1]
			skipped := bytes.Index(s.text[at:], form)
			if skipped < 0 {
				b.Fatalf("%s is not in %s", form, s.text)
			}
			if at += skipped + len(form); isWord(form) {
				s.words = append(s.words, [2]int{at - len(form), at})
			}
		}
	}
	return all
}

// BenchmarkWordF1 counts a word as right if both its ends are the treebank's. Punctuation is left out.
func BenchmarkWordF1(b *testing.B) {
	onTreebanks(b, func(b *testing.B, rule *words.Rule, treebank []sentence) {
		for b.Loop() {
			b.ReportMetric(wordF1(rule, treebank), "F1")
			b.ReportMetric(wordF1(words.Standard(), treebank), "F1-standard")
		}
	})
}

func wordF1(rule *words.Rule, treebank []sentence) float64 {
	right, both := 0, 0
	for _, s := range treebank {
		both += len(s.words)
		rule.Spans(s.text, func(start, end int) bool {
			both++
			if slices.Contains(s.words, [2]int{start, end}) {
				right++
			}
			return true
		})
	}
	return 2 * float64(right) / float64(both)
}
