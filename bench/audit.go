package main

import (
	"fmt"
	"slices"
	"strings"
)

// auditRow is a row of the suite "audit". measure returns its cells, as race and timesAsLong do.
type auditRow struct {
	name    string
	measure func(name string) []string
}

// auditSuite times the jobs with which a corpus is audited.
func auditSuite(b *bench) {
	fmt.Print("\n| work | rankfold | beside it | ratio |\n|---|---|---|---|\n")
	// Each job has a file with a function that returns its rows.
	jobs := [][]auditRow{b.summaryRows(), b.findRows(), b.overlapRows(), b.dedupRows()}
	for _, rows := range jobs {
		for _, row := range rows {
			if b.wants(row.name) {
				fmt.Printf("| %s | %s |\n", row.name, strings.Join(row.measure(row.name), " | "))
			}
		}
	}
}

// job returns a worker, started alone, that writes to a file of the data folder.
func (b *bench) job(name, result string, args ...string) command {
	c := b.count(result, args...)
	c.args[1] = name
	return c
}

// besideCount returns the cells of a row that sets a job on grown, as JSON Lines, beside count.
func (b *bench) besideCount(name string, args ...string) []string {
	grown := b.grown(asJSONLines, shards).folder
	ours := b.job(name, "audit.tsv", append(args, grown)...)
	return timesAsLong(b.measure(ours, b.count("audit-count.tsv", grown)), "`count`")
}

// atTenTimes returns the cells of a row that sets a job on ten files of grown beside it on one.
func (b *bench) atTenTimes(name string, args ...string) []string {
	files := b.grown(asJSONLines, 10).files()
	args = append(args, "--tmp", b.dataFolder)
	large := b.job(name, "audit.tsv", slices.Concat(args, files)...)
	small := b.job(name, "audit-tenth.tsv", slices.Concat(args, files[:1])...)
	return timesAsLong(b.measure(large, small), "a tenth of it")
}
