// Bench times rankfold against other tools, whole command against whole command
// on the same two cores, and prints the ratios as Markdown tables.
//
//	make bench                  the suite "text"
//	make bench BENCH=tables     another suite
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
	"regexp"
	"slices"
	"strings"
)

// bench is what a suite works with.
type bench struct {
	dataFolder  string // kept between runs
	workerPath  string
	olderPath   string // a worker of an earlier release, or ""
	duckdbPath  string
	pythonPath  string
	runs        int
	only, skip  *regexp.Regexp // of rows; skip also of peers
	checksOlder bool
	inTable     bool
}

var suites = map[string]func(*bench){
	"api":             apiSuite,
	"audit":           auditSuite,
	"authors":         authorsSuite,
	"cooccur":         cooccurSuite,
	"cooccur-methods": methodsSuite,
	"count":           countSuite,
	"engine":          engineSuite,
	"inputs":          inputsSuite,
	"languages":       languagesSuite,
	"measures":        measuresSuite,
	"model":           modelSuite,
	"stream":          streamSuite,
	"sum":             sumSuite,
	"tables":          tablesSuite,
	"text":            textSuite,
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
	flag.StringVar(&b.pythonPath, "python", environment("BENCH_PYTHON", "python3"),
		"a Python `PROGRAM` with pyarrow and scikit-learn, installed from conda-forge if missing; also $BENCH_PYTHON")
	flag.StringVar(&b.olderPath, "older", "", "an older worker `PROGRAM`, for the rows that compare with it")
	flag.BoolVar(&b.checksOlder, "check", false, "demand the older worker's bytes in the suite text; they are kept")
	only := flag.String("only", "", "measure only the rows whose name matches `REGEXP`")
	skip := flag.String("skip", "^$", "leave out the rows, and the peers of the suite text, that match `REGEXP`")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: bench [flags] [suite…]\nsuites: %s\n", strings.Join(known, " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	b.only, b.skip = must(regexp.Compile(*only)), must(regexp.Compile(*skip))
	if b.checksOlder && b.olderPath == "" {
		failf("-check needs -older")
	}

	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = []string{"text"}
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

// wants reports whether -only and -skip let a row run.
func (b *bench) wants(row string) bool { return b.only.MatchString(row) && !b.skip.MatchString(row) }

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
