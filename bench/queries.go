package main

import (
	"fmt"
	"strconv"
)

// counting is a job that each tool can do: count n-grams, and write all of them in
// order, or the most frequent.
type counting struct {
	corpus
	n, top int // top is 0 for all
}

func (c counting) workerArguments() []string {
	args := []string{c.folder}
	if c.n > 1 {
		args = append(args, "--ngram", strconv.Itoa(c.n))
	}
	if c.top > 0 {
		args = append(args, "--top", strconv.Itoa(c.top))
	}
	return args
}

func (c counting) sqlOrder() string {
	if c.top > 0 {
		return fmt.Sprintf("ORDER BY uses DESC, gram LIMIT %d", c.top)
	}
	return "ORDER BY gram"
}

func (c counting) clickhouseQuery() string {
	format := map[storage]string{
		asText: "LineAsString", asJSONLines: "JSONEachRow", asZstd: "JSONEachRow", asParquet: "Parquet",
	}[c.storage]
	grams := "tokens(lower(text))"
	documents := fmt.Sprintf("file(%s, %s, 'text String')", sqlString(c.pattern()), format)
	if c.n > 1 {
		// arrayShingles refuses a document that is shorter than one n-gram.
		documents = fmt.Sprintf("(SELECT %s AS words FROM %s WHERE length(words) >= %d)", grams, documents, c.n)
		grams = fmt.Sprintf("arrayMap(x -> arrayStringConcat(x, ' '), arrayShingles(words, %d))", c.n)
	}
	settings := fmt.Sprintf("max_threads = %d", cores)
	if format == "JSONEachRow" {
		settings += ", max_block_size = 2048" // the default is made for short rows, and is slower
	}
	return fmt.Sprintf("SELECT gram, count() AS uses FROM %s ARRAY JOIN %s AS gram GROUP BY gram %s SETTINGS %s",
		documents, grams, c.sqlOrder(), settings)
}

func (c counting) duckdbQuery() string {
	documents := fmt.Sprintf("(SELECT text AS line FROM %s)", sqlString(c.pattern()))
	if c.storage == asText {
		documents = sqlLines(c.pattern())
	}
	grams := "words"
	if c.n > 1 {
		const shingles = "[array_to_string(words[i : i + %d], ' ') FOR i IN range(1, len(words) - %d)]"
		grams = fmt.Sprintf(shingles, c.n-1, c.n-2)
	}
	all := fmt.Sprintf("SELECT unnest(%s) AS gram FROM (SELECT %s AS words FROM %s)",
		grams, sqlWordsByPattern, documents)
	return fmt.Sprintf("SELECT gram, count(*) AS uses FROM (%s) GROUP BY gram %s", all, c.sqlOrder())
}
