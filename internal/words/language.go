package words

import (
	"strings"

	"golang.org/x/text/language"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// tailoring is what a language changes in the standard rule.
type tailoring struct {
	dictionary bool
	dotlessI   bool
	keepsZWNJ  bool
	joiner     *joiner
	elides     elision
}

var tailorings = map[string]tailoring{
	"zh": {dictionary: true}, "ja": {dictionary: true}, "th": {dictionary: true},
	"lo": {dictionary: true}, "km": {dictionary: true}, "my": {dictionary: true},
	"tr": {dotlessI: true}, "az": {dotlessI: true},
	"fr": {elides: elidesFrench}, "it": {elides: elidesItalian}, "ca": {elides: elidesCatalan, joiner: &middleDot},
	"he": {joiner: &gershayim},
	"fa": {keepsZWNJ: true},
}

// sameLanguage has the codes that are treated as another.
var sameLanguage = map[string]string{"nb": "no", "nn": "no", "cmn": "zh", "yue": "zh"}

// languageCode returns the language of a tag such as "fr", "pt-BR" or "zho".
func languageCode(tag string) (string, error) {
	if tag == "" {
		return "", nil
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(tag, "_", "-"), "-")
	parsed, err := language.Parse(first)
	if err != nil {
		return "", fault.Usagef("--language takes a code such as en, fr or zh, and no language has the code %q", first)
	}
	base, _, _ := parsed.Raw()
	code := base.String()
	if same, found := sameLanguage[code]; found {
		return same, nil
	}
	return code, nil
}

// standardSpans is Spans for the standard rule, with any joiners and elision.
func (t *tailoring) standardSpans(text []byte, yield func(start, end int) bool) {
	for start, end := standardClasses.next(text, 0); start < end; start, end = standardClasses.next(text, end) {
		if t.joiner != nil {
			end = t.joiner.extend(text, end)
		}
		for t.elides != nil {
			size := t.elides.firstSize(text[start:end])
			if size == 0 {
				break
			}
			if !yield(start, start+size) {
				return
			}
			start += size
		}
		if !yield(start, end) {
			return
		}
	}
}
