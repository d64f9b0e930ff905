// Bench times rankfold against other tools, whole command against whole command
// on the same two cores, and prints the ratios as Markdown tables.
//
//	make bench                  every suite
//	make bench BENCH=count      one suite
//	make bench BENCH=-help      the flags and the suites
//
// A suite is a function in the list below. It builds its data, checks the
// answers, and gives up with check or failf.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// bench is what a suite works with.
type bench struct {
	dataFolder string // kept between runs
	workerPath string
	duckdbPath string
	runs       int
	only       string
	inTable    bool
}

var suites = map[string]func(*bench){
	"api":             apiSuite,
	"cooccur":         cooccurSuite,
	"cooccur-methods": methodsSuite,
	"count":           countSuite,
	"engine":          engineSuite,
	"inputs":          inputsSuite,
	"model":           modelSuite,
	"source":          sourceSuite,
	"stream":          streamSuite,
	"sum":             sumSuite,
	"tables":          tablesSuite,
}

func main() {
	var b bench
	known := slices.Sorted(maps.Keys(suites))
	flag.StringVar(&b.dataFolder, "data", environment("BENCH_DATA", "build/bench"),
		"keep inputs and outputs in `DIR`; also $BENCH_DATA")
	flag.StringVar(&b.workerPath, "worker", "./worker", "the `PROGRAM` to measure")
	flag.StringVar(&b.duckdbPath, "duckdb", environment("DUCKDB", "duckdb"),
		"DuckDB's `PROGRAM`, installed from conda-forge if missing; also $DUCKDB")
	flag.IntVar(&b.runs, "runs", 3, "take the median of up to `N` runs")
	flag.StringVar(&b.only, "only", "", "measure only the rows whose name holds `TEXT`")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: bench [flags] [suite…]\nsuites: %s\n", strings.Join(known, " "))
		flag.PrintDefaults()
	}
	flag.Parse()

	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = known
	}
	for _, name := range chosen {
		if suites[name] == nil {
			failf("there is no suite %q; choose from %s, after any flags", name, strings.Join(known, ", "))
		}
	}
	b.dataFolder = must(filepath.Abs(b.dataFolder))
	check(os.MkdirAll(b.dataFolder, 0o755))
	for _, name := range chosen {
		fmt.Printf("\n## %s\n", name)
		b.inTable = false
		suites[name](&b)
	}
}

// wants reports whether -only lets a row run.
func (b *bench) wants(row string) bool { return strings.Contains(row, b.only) }

func environment(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func progressf(format string, args ...any) { fmt.Fprintf(os.Stderr, "bench: "+format+"\n", args...) }

func failf(format string, args ...any) {
	progressf(format, args...)
	os.Exit(1)
}

func check(err error) {
	if err != nil {
		failf("%v", err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
