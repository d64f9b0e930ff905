package text_test

import (
	"bytes"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/rankfold/rankfold/text"
	"github.com/rankfold/rankfold/text/stopwords"
)

func ExampleWords() {
	for word := range text.Words([]byte("Don’t pay the well-known U.S. fee of 1,000 元.")) {
		fmt.Print(word, "|")
	}
	// Output: don't|pay|the|well|known|u.s|fee|of|1,000|元|
}

func ExampleFold() {
	fmt.Println(text.Fold("ΟΔΟΣ"), text.Fold("Oﬃce"))
	// Output: οδος office
}

func ExampleNewRule() {
	rule, err := text.NewRule(text.Options{Language: "fr", Stopwords: stopwords.List("fr"), Stem: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slices.Collect(rule.Words([]byte("L’arbre et les arbres qu'elle plantait"))))
	// Output: [arbre arbre plant]
}

func TestWordsOutliveTheirText(t *testing.T) {
	var input []byte
	var want []string
	for i := range 2000 {
		input = fmt.Appendf(input, "Wörd%d plain%d ", i, i)
		want = append(want, fmt.Sprint("wörd", i), fmt.Sprint("plain", i))
	}
	got := slices.Collect(text.Words(input))
	clear(input)
	if !slices.Equal(got, want) {
		t.Errorf("the kept words changed: %q…", got[:4])
	}
}

func TestWordsDoesNotAllocateForEachWord(t *testing.T) {
	input := bytes.Repeat([]byte("The Über dog, "), 1000)
	count := 0
	allocations := testing.AllocsPerRun(10, func() {
		for range text.Words(input) {
			count++
		}
	})
	if allocations > 30 {
		t.Errorf("%v allocations for 3,000 words", allocations)
	}
}

func BenchmarkWords(b *testing.B) {
	line := []byte("   The act of counting, as in a well-known list of U.S. words. [1913 Webster]")
	b.SetBytes(int64(len(line)))
	b.ReportAllocs()
	for b.Loop() {
		for range text.Words(line) { //nolint:revive // cutting is the work
		}
	}
}
