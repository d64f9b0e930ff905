package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	datasketch = "datasketch"
	daft       = "Daft"
)

func (b *bench) dedupRows() []auditRow {
	return []auditRow{
		{"`dedup` on grown", func(string) []string { return b.besideCount("dedup") }},
		{"`dedup --near` on grown", func(string) []string { return b.besideCount("dedup", "--near") }},
		{"`dedup --near` on mixed with cut copies", b.besideMinHashTools},
		{"`dedup --near` on a million copies of a page", func(string) []string { return b.oneCluster(1_000_000, b.copiesOfPage) }},
		{"`dedup --near` on a chain of 100,000 near copies", func(string) []string { return b.oneCluster(100_000, b.chain) }},
		{"ten times the size: `dedup`", func(string) []string { return b.atTenTimes("dedup") }},
		{"ten times the size: `dedup --near`", func(string) []string { return b.atTenTimes("dedup", "--near") }},
		{"`merge` of the counts of grown's files", b.mergeBesideRecount},
	}
}

// keptShares are the percentages of their originals that the cut copies hold.
var keptShares = []int{50, 60, 70, 80, 90, 98}

// withCutCopies returns mixed, and after it the start of every tenth document, named ID~PERCENT.
func (b *bench) withCutCopies() []string {
	copies := b.records("cut-copies", func(add func(id, source string, text []byte)) {
		number := 0
		for _, path := range b.mixed().files() {
			for line := range bytes.Lines(must(os.ReadFile(path))) {
				if number++; number%10 != 0 {
					continue
				}
				var document struct{ ID, Source, Text string }
				check(json.Unmarshal(line, &document))
				words, share := strings.Fields(document.Text), keptShares[number/10%len(keptShares)]
				add(fmt.Sprintf("%s~%d", document.ID, share), document.Source, []byte(strings.Join(words[:len(words)*share/100], " ")))
			}
		}
	})
	return append(b.mixed().files(), copies.files()...)
}

func (b *bench) besideMinHashTools(row string) []string {
	files := b.withCutCopies()
	ours := b.job("dedup", "audit.tsv", append([]string{"--near", "--id-field", "id"}, files...)...)
	var peers []command
	for _, tool := range []string{datasketch, daft} {
		if !b.skip.MatchString(tool) {
			python := b.install("minhash", "python", "datasketch", "getdaft")
			result := b.path("audit-" + tool + ".tsv")
			args := append([]string{python, filepath.Join("bench", "minhash.py"), tool, result}, files...)
			peers = append(peers, command{name: tool, args: args, result: result})
		}
	}
	cells := b.race(row, ours, peers)
	for _, peer := range peers {
		demandLikeClusters(ours, peer)
	}
	return cells
}

// demandLikeClusters allows for the chance of the hashes: the closest copies must have the
// same originals, and of the others about as many must be found.
func demandLikeClusters(ours, peer command) {
	for _, share := range keptShares {
		own, other := repeatsAt(ours.result, share), repeatsAt(peer.result, share)
		progressf("of the copies with %d%% of the words, rankfold finds %d and %s %d", share, len(own), peer.name, len(other))
		if math.Abs(float64(len(own)-len(other))) > 4*math.Sqrt(float64(len(own)+len(other))) ||
			share == slices.Max(keptShares) && !slices.Equal(own, other) {
			failf("wrong answer: the clusters of %s and %s differ", ours.result, peer.result)
		}
	}
}

func repeatsAt(result string, share int) (rows []string) {
	for row := range strings.Lines(string(must(os.ReadFile(result)))) {
		if strings.Contains(row, fmt.Sprintf("~%d\t", share)) {
			rows = append(rows, row)
		}
	}
	return rows
}

// oneCluster sets so many documents that are all linked beside a tenth as many.
func (b *bench) oneCluster(documents int, build func(documents int) corpus) []string {
	large := b.job("dedup", "audit.tsv", "--near", build(documents).folder)
	times := b.measure(large, b.job("dedup", "audit-tenth.tsv", "--near", build(documents/10).folder))
	if rows := bytes.Count(must(os.ReadFile(large.result)), []byte("\n")) - 1; rows != documents-1 {
		failf("wrong answer: %s has %d rows for one cluster of %d", large.result, rows, documents)
	}
	return timesAsLong(times, "a tenth of it")
}

// page returns 100 words, of which the page with the next number has the last 99.
func page(number int) (text []byte) {
	for word := range 100 {
		text = fmt.Appendf(text, "w%x ", number+word)
	}
	return text
}

func (b *bench) copiesOfPage(documents int) corpus {
	return b.records(fmt.Sprint("copies-", documents), func(add func(id, source string, text []byte)) {
		text := page(0)
		for i := range documents {
			add(fmt.Sprint(i), "copies", text)
		}
	})
}

func (b *bench) chain(documents int) corpus {
	return b.records(fmt.Sprint("chain-", documents), func(add func(id, source string, text []byte)) {
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(documents) {
			add(fmt.Sprint(i), "chain", page(i))
		}
	})
}

func (b *bench) mergeBesideRecount(string) []string {
	grown := b.grown(asJSONLines, shards)
	var results []string
	for i, file := range grown.files() {
		part := b.count(fmt.Sprintf("audit-part-%d.tsv", i), file)
		part.run()
		results = append(results, part.result)
	}
	ours, recount := b.job("merge", "audit.csv", results...), b.count("audit-count.csv", grown.folder)
	times := b.measure(ours, recount)
	sameBytes(ours.result, recount.result)
	return timesAsLong(times, "a recount")
}
