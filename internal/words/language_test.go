package words_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/words"
)

func TestLanguages(t *testing.T) {
	for _, c := range []struct {
		options    words.Options
		text, want string
	}{
		{words.Options{Language: "tr"}, "ILIK ılık İstanbul I\u0307z Işık", "ılık ılık istanbul iz ışık"},
		{words.Options{Language: "AZ_Latn", Words: "space"}, "QIZ, İl", "qız, il"},
		{words.Options{Language: "tr", KeepCase: true}, "ILIK İz", "ILIK İz"},
		{words.Options{Language: "fr-CA"}, "L’arbre jusqu'aujourd'hui Qu'l'on Ç'a l' O'Neill", "l' arbre jusqu' aujourd'hui qu' l' on ç' a l o'neill"},
		{words.Options{Language: "ita"}, "dell'FBI senz’altro C'è un po' McDonald's", "dell' fbi senz' altro c' è un po mcdonald's"},
		{words.Options{Language: "ca"}, "L'IL·LUSIÓ coŀlegi porta'l a·b l·", "l' il·lusió col·legi porta'l a b l"},
		{words.Options{Language: "he"}, `צה״ל צה"ל ג׳ירפה וכו׳ ג'ורג' "שם" a"b`, `צה״ל צה"ל ג׳ירפה וכו׳ ג'ורג' שם a b`},
		{words.Options{Language: "fa"}, "می\u200c\u200cروم \u200cکتاب\u200c", "می\u200cروم کتاب"},
		{words.Options{Language: "de"}, "L'arbre ILIK col·legi", "l'arbre ilik col legi"},
		{words.Options{Language: "sw"}, "L'arbre", "l'arbre"},
		{words.Options{Language: "fre"}, "L'arbre", "l' arbre"},
		{words.Options{Language: "iw_IL.UTF-8"}, `צה"ל`, `צה"ל`},
		{words.Options{Stem: true}, "Running runs dog’s generously", "run run dog generous"},
		{words.Options{Stem: true, Language: "ru"}, "Книгами книги", "книг книг"},
		{words.Options{Stem: true, Language: "nb", Words: "uax29"}, "bilene", "bil"},
	} {
		if got := strings.Join(cut(mustRule(t, c.options), c.text), " "); got != c.want {
			t.Errorf("%+v cuts %q into %q, not %q", c.options, c.text, got, c.want)
		}
	}
}

func TestWrongLanguageOptionsAreUsageErrors(t *testing.T) {
	for _, options := range []words.Options{
		{Language: "french"}, {Language: "jp"}, {Language: "-"}, {Language: "zh", Stem: true}, {Language: "zh", Words: "space"},
		{Stem: true, KeepCase: true}, {Stem: true, Words: "verbatim"},
	} {
		if _, err := options.Rule(); fault.KindOf(err) != fault.Usage {
			t.Errorf("%+v gives %v", options, err)
		}
	}
}

func TestStopwordsGoBeforeStemming(t *testing.T) {
	rule := mustRule(t, words.Options{Stem: true}).Without([]byte("Having"))
	if got := cut(rule, "having have"); !slices.Equal(got, []string{"have"}) {
		t.Errorf("%q are left", got)
	}
}

func TestCutsChangeNoWordOfALanguage(t *testing.T) {
	for language, parts := range map[string]string{
		"ca": "l L · d ŀ", "it": "un t a", "he": `א ל ״ ׳ " ָ`, "fa": "م \u200c",
		"zh": "中 国 人 〇 ー ア の ภาษา ไทย ก ั 。 𠮷",
	} {
		pieces := append(strings.Fields(parts), " ", "'", "’", ".", ",", "1", "\u00ad", "\u0301")
		texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 30, 60), func(s []string) string { return strings.Join(s, "") })
		t.Run(language, func(t *testing.T) { checkCuts(t, words.Options{Language: language}, texts) })
	}
}

func FuzzStemsAreCleanText(f *testing.F) {
	f.Add("Don’t y'ـ ـ ً ال ları ஆன ியை ся aßen l'ü ığı ὰ 中 1,0")
	rules := map[string]*words.Rule{}
	for language := range strings.FieldsSeq("ar da de en es fi fr ga hu it nl no pt ro ru sv ta tr") {
		rules[language] = mustRule(f, words.Options{Language: language, Stem: true})
	}
	f.Fuzz(func(t *testing.T, text string) {
		for language, rule := range rules {
			stems := cut(rule, text)
			if len(stems) != len(cut(rule.Unstemmed(), text)) || !utf8.ValidString(strings.Join(stems, " ")) {
				t.Errorf("%s: %q has the stems %q", language, text, stems)
			}
		}
	})
}
