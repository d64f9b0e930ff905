package stopwords_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/text/stopwords"
)

func ExampleList() {
	fmt.Println(stopwords.List("en")[:4], stopwords.List("xx") == nil)
	// Output: [a about above after] true
}

func TestListsHaveTheirWordsAsPeopleWriteThem(t *testing.T) {
	for code, wanted := range map[string]string{
		"en": "the don't", "fi": "minä minun", "el": "από της είναι", "fa": "این که آن", "ro": "și", "ca": "l d", "zh": "我们",
	} {
		for word := range strings.FieldsSeq(wanted) {
			if !slices.Contains(stopwords.List(code), word) {
				t.Errorf("%s lacks %s", code, word)
			}
		}
	}
}

// Users' results and checkpoints depend on the lists, so a newer module must not change them unseen.
func TestListsStayAsTheyAre(t *testing.T) {
	hash := sha256.New()
	for _, code := range stopwords.Languages() {
		list := stopwords.List(code)
		if len(list) < 40 {
			t.Errorf("%s has %d words", code, len(list))
		}
		fmt.Fprintln(hash, code, list)
	}
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != "597629c55dc4bd82" {
		t.Errorf("the lists now have the hash %s", got)
	}
}
