package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
)

func (b *bench) summaryRows() []auditRow {
	return []auditRow{
		{"`summary`", func(string) []string { return b.besideCount("summary") }},
		{"`summary` by source", func(string) []string { return b.besideCount("summary", "--group-field", "source") }},
		{"`summary` by source, beside ClickHouse", func(row string) []string {
			const query = "SELECT source, count(), countIf(empty(words)), sum(length(words) AS n), uniqExactArray(words), " +
				"sum(bytes), min(n), quantileExactLow(n), max(n) FROM %s GROUP BY source ORDER BY source"
			return b.besideClickHouse(row, query, "summary", "--group-field", "source")
		}},
		{"`summary`, ten times the size", func(string) []string { return b.atTenTimes("summary") }},
	}
}

func (b *bench) findRows() []auditRow {
	return []auditRow{
		{"`find`, 1,000 phrases", func(string) []string { return b.besideCount("find", "--phrases", b.phrases(1000)) }},
		{"`find`, 1,000 phrases, beside ClickHouse", b.findBesideClickHouse},
		{"`find`, 100,000 phrases", func(string) []string {
			grown := b.grown(asJSONLines, shards).folder
			many := b.job("find", "audit.tsv", "--phrases", b.phrases(100_000), grown)
			return timesAsLong(b.measure(many, b.job("find", "audit-one.tsv", "--phrases", b.phrases(1), grown)), "one phrase")
		}},
		{"`find`, 1,000 phrases, ten times the size", func(string) []string {
			return b.atTenTimes("find", "--phrases", b.phrases(1000))
		}},
	}
}

// findBesideClickHouse has ClickHouse sift pairs of words first, so that it joins few into text.
func (b *bench) findBesideClickHouse(row string) []string {
	const query = "WITH sought AS (SELECT line, splitByChar(' ', line) AS w FROM file(%s, LineAsString)) " +
		"SELECT phrase, count(), uniqExact(document) FROM (SELECT document, a, b, c FROM %%s " +
		"ARRAY JOIN words AS a, arrayShiftLeft(words, 1, '') AS b, arrayShiftLeft(words, 2, '') AS c " +
		"WHERE (a, b) IN (SELECT w[1], w[2] FROM sought)) " +
		"ARRAY JOIN [concat(a, ' ', b), concat(a, ' ', b, ' ', c)] AS phrase " +
		"WHERE phrase IN (SELECT line FROM sought) GROUP BY phrase"
	list := b.phrases(1000)
	return b.besideClickHouse(row, fmt.Sprintf(query, sqlString(list)), "find", "--phrases", list)
}

// besideClickHouse races a job on grown with a query, whose %s stands for the documents.
func (b *bench) besideClickHouse(row, query, job string, args ...string) []string {
	grown := b.grown(asJSONLines, shards)
	var peers []command
	if !b.skip.MatchString(clickHouse) {
		documents := fmt.Sprintf("(SELECT cityHash64(id) AS document, source, length(text) AS bytes, tokens(lower(text)) AS words "+
			"FROM file(%s, JSONEachRow, 'id String, source String, text String'))", sqlString(grown.pattern()))
		settings := fmt.Sprintf(" SETTINGS max_threads = %d, max_block_size = 2048", cores)
		peers = append(peers, b.clickhouse(strings.Replace(query, "%s", documents, 1)+settings, b.path("audit-clickhouse.tsv")))
	}
	return b.race(row, b.job(job, "audit.tsv", append(args, grown.folder)...), peers)
}

// phrases returns a file of different phrases of two or three words. They are drawn from
// random places in grown, so the commonest are among them.
func (b *bench) phrases(count int) string {
	return b.cached("phrases-"+strconv.Itoa(count)+".txt", func(path string) {
		file := must(os.Open(b.grown(asJSONLines, shards).files()[0]))
		var texts []string
		for records := json.NewDecoder(bufio.NewReader(file)); records.More(); {
			var record struct{ Text string }
			check(records.Decode(&record))
			texts = append(texts, record.Text)
		}
		check(file.Close())
		random, isPlain := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`^[a-z ]+$`)
		var list []byte
		for drawn := map[string]bool{}; len(drawn) < count; {
			words := strings.Fields(texts[random.IntN(len(texts))])
			words = words[random.IntN(len(words)+1):]
			size := 2 + random.IntN(2)
			if len(words) < size {
				continue
			}
			if phrase := strings.ToLower(strings.Join(words[:size], " ")); isPlain.MatchString(phrase) && !drawn[phrase] {
				drawn[phrase], list = true, append(list, phrase+"\n"...)
			}
		}
		check(os.WriteFile(path, list, 0o644))
	})
}
