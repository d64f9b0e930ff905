package main

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/rankfold/rankfold/internal/words"
)

// How DuckDB cuts a line into words.
const (
	sqlWordsByPattern = `regexp_extract_all(lower(line), '[\p{L}\p{N}]+')`
	sqlWordsBySpaces  = `string_split(line, ' ')`
)

// duckdbCount returns a command that counts the words of a file, sorts them and
// writes them as TSV.
func (b *bench) duckdbCount(cut, input, output string) command {
	return b.duckdb(`COPY (SELECT word, count(*) FROM (SELECT unnest(%s) AS word FROM %s) GROUP BY word ORDER BY word)
		TO %s (HEADER false, DELIMITER '\t')`, cut, sqlLines(input), sqlString(output))
}

// countSuite counts text that is unlike English.
func countSuite(b *bench) {
	ours, theirs := b.path("count-rankfold.tsv"), b.path("count-duckdb.tsv")
	count := func(ranks int, args ...string) command {
		return b.worker(ranks, append([]string{"count", "-o", ours}, args...)...)
	}
	if row := "10 million distinct words"; b.wants(row) {
		input := b.distinctWords(10_000_000)
		b.compare(row, count(cores, input), b.duckdbCount(sqlWordsBySpaces, input, theirs),
			func() { sameBytes(ours, theirs) })
	}
	if row := "400 MB of Russian, Greek, Hindi and Chinese"; b.wants(row) {
		input, unit, copies := b.fourScripts(400e6)
		b.compare(row, count(cores, input), b.duckdbCount(sqlWordsByPattern, input, theirs), func() {
			b.checkCounts(ours, must(os.ReadFile(unit)), copies)
		})
	}
}

// checkCounts compares a result with a count, without vector code, of the text that its input repeats.
func (b *bench) checkCounts(result string, unit []byte, copies int) {
	counts := map[string]int{}
	for word := range words.Standard().NewScanner().Words(unit) {
		counts[string(word)] += copies
	}
	var want bytes.Buffer
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&want, "%s\t%d\n", word, counts[word])
	}
	expected := b.path("count-expected.tsv")
	check(os.WriteFile(expected, want.Bytes(), 0o644))
	sameBytes(result, expected)
}

// distinctWords returns a file of n different words in no order, ten a line.
func (b *bench) distinctWords(n uint64) string {
	return b.file(fmt.Sprintf("distinct-%d.txt", n), func(out *bufio.Writer) {
		for i := range n {
			const oddStep, mask = 0x9E3779B97F4A7C15, 1<<48 - 1
			separator := " "
			if i%10 == 9 {
				separator = "\n"
			}
			must(out.WriteString(strconv.FormatUint(i*oddStep&mask, 36) + separator))
		}
	})
}
