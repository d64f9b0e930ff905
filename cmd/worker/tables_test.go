package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestTableJobsShareOneKeyAmongRanks(t *testing.T) {
	const rows = 40_000
	many := mapreducetest.File(t, "k,v\n"+strings.Repeat("hot,1\n", rows))
	one := mapreducetest.File(t, "k,w\nhot,2\n")
	for name, args := range map[string][]string{
		"series":                     {"series", "--key", "k", "--order", "v", many},
		"join, with it on the left":  {"join", "--on", "k", many, one},
		"join, with it on the right": {"join", "--on", "k", one, many},
	} {
		path := filepath.Join(t.TempDir(), "report.json")
		harness.Output(t, 4, append(args, "--report", path)...)
		run := harness.ReadReport(t, path)
		if run.OutputRecords != rows {
			t.Fatalf("%s: %d rows", name, run.OutputRecords)
		}
		for _, rank := range run.PerRank {
			if rank.ReceivedRecords > rows/2 {
				t.Errorf("%s: rank %d got %d records for %d rows", name, rank.Rank, rank.ReceivedRecords, rows)
			}
		}
	}
}
