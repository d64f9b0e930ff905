package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/text"
)

// measuresSuite sets collocates and a word's measures against a plain count, and
// TF-IDF against scikit-learn.
func measuresSuite(b *bench) {
	for _, job := range []string{
		"cooccur --node freedom --measure logdice --top 20",
		"cooccur --node the --measure g2 --top 20",
		"cooccur --node freedom --measure logdice --top 20 --context sentence",
		"count --documents --per-million --dispersion",
	} {
		if row := "`" + job + "` on grown"; b.wants(row) {
			input := b.grown(asJSONLines, shards).folder
			ours := b.worker(alone, append(strings.Fields(job), input, "-o", b.path("measures.tsv"))...)
			times := b.measure(ours, b.count("text-plain.tsv", input))
			ratio := times[0].wall.Seconds() / times[1].wall.Seconds()
			b.printRow(row, times[0].String(), "a word count", times[1].String(), fmt.Sprintf("%.2f× the time", ratio))
		}
	}
	if row := "TF-IDF matrix of mixed, cut into words"; b.wants(row) {
		input, ours, theirs := b.splitMixed(), b.path("tfidf-rankfold.mtx"), b.path("tfidf-scikit-learn.mtx")
		peer := b.python("tfidf.py", "write", input, theirs)
		peer.name = scikitLearn
		job := b.count("tfidf-rankfold.mtx", input, "--words", "space", "--keep-case", "--id-field", "id",
			"--by-document", "--tfidf", "--min-documents", "2", "--max-documents", "95%")
		b.compare(row, job, peer, func() {
			sameBytes(ours+".words", theirs+".words")
			b.python("tfidf.py", "compare", ours, theirs).run()
		})
	}
}

// splitMixed returns mixed as words between single spaces, with ids that sort in its order.
func (b *bench) splitMixed() string {
	return b.file("mixed-split.jsonl", func(out *bufio.Writer) {
		encoder, number := json.NewEncoder(out), 0
		for _, path := range b.mixed().files() {
			for line := range bytes.Lines(must(os.ReadFile(path))) {
				var record struct{ Text string }
				check(json.Unmarshal(line, &record))
				words := strings.Join(slices.Collect(text.Words([]byte(record.Text))), " ")
				number++
				check(encoder.Encode(map[string]string{"id": fmt.Sprintf("%09d", number), "text": words}))
			}
		}
	})
}
