package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
)

func (b *bench) overlapRows() []auditRow {
	against := func(megabytes int) []string { return []string{"--against", b.testSet(megabytes)} }
	return []auditRow{
		{"overlap, a 10 MB test set", func(string) []string { return b.besideCount("overlap", against(10)...) }},
		{"overlap, a 100 MB test set", func(string) []string { return b.besideCount("overlap", against(100)...) }},
		{"overlap, at ten times the size", func(string) []string { return b.atTenTimes("overlap", against(10)...) }},
	}
}

// testSet returns passages of mixed, of 5 to 200 words. One in ten has leaked: the others
// are read backwards, and so have the corpus's words but hardly any of its runs.
func (b *bench) testSet(megabytes int) string {
	return b.file(fmt.Sprintf("test-set-%d.jsonl", megabytes), func(out *bufio.Writer) {
		var documents []string
		for _, path := range b.mixed().files() {
			for line := range strings.Lines(string(must(os.ReadFile(path)))) {
				var record struct{ Text string }
				check(json.Unmarshal([]byte(line), &record))
				documents = append(documents, record.Text)
			}
		}
		random := rand.New(rand.NewPCG(1, 1))
		for size := 0; size < megabytes*1e6; {
			words := strings.Fields(documents[random.IntN(len(documents))])
			length := min(5+random.IntN(196), len(words))
			words = words[random.IntN(len(words)-length+1):][:length]
			if random.IntN(10) > 0 {
				slices.Reverse(words)
			}
			size += must(fmt.Fprintf(out, "%s\n", must(json.Marshal(map[string]string{"text": strings.Join(words, " ")}))))
		}
	})
}
