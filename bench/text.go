package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/report"
)

// textSuite counts words and n-grams in text with a real vocabulary.
func textSuite(b *bench) {
	fmt.Print("\n| work | rankfold | beside it | ratio |\n|---|---|---|---|\n")
	row := func(name string, measure func(name string) []string) {
		if b.wants(name) {
			fmt.Printf("| %s | %s |\n", name, strings.Join(measure(name), " | "))
		}
	}
	for _, as := range []storage{asText, asJSONLines, asParquet, asZstd} {
		row("words of grown, as "+as.name, func(name string) []string { return b.wordsOfGrown(name, as) })
	}
	row("words of mixed, as one bzip2 file", b.wordsOfBzip2)
	ngrams := func(n, top int) func(string) []string {
		return func(name string) []string { return b.againstDatabases(name, counting{b.mixed(), n, top}) }
	}
	row("all trigrams of mixed, written out", ngrams(3, 0))
	row("top 100 trigrams of mixed", ngrams(3, 100))
	row("top 100 10-grams of mixed", ngrams(10, 100))
	row("top 100 10-grams of code, `--memory 1G`", b.topOfCode)
	row("document matrix of mixed", b.documentMatrix)
	row("`--words verbatim` on grown", b.verbatim)
	row("bytes sent for all trigrams of mixed, at 4 ranks", b.bytesSent)
	row("ten times the size: words of 40 grown files", func(string) []string { return b.tenTimes(4) })
	row("ten times the size: top 100 10-grams of 10 grown files", func(string) []string {
		return b.tenTimes(1, "--ngram", "10", "--top", "100")
	})
	if b.olderPath != "" {
		row("one dictionary, 25 times", func(string) []string { return b.againstOlder(b.prose(25), b.runs) })
		row("one small file", func(string) []string { return b.againstOlder("LICENSE", 10*b.runs) })
	}
}

// count returns a worker, started alone, that writes to a file of the data folder.
func (b *bench) count(result string, args ...string) command {
	c := b.worker(alone, append([]string{"count", "-o", b.path(result)}, args...)...)
	for _, arg := range args {
		if strings.HasPrefix(arg, b.dataFolder+"/") {
			c.inputs = append(c.inputs, arg)
		}
	}
	return c
}

// older returns the same command for the older worker, with another result.
func (b *bench) older(c command, result string) command {
	args := slices.Clone(c.args)
	args[0] = b.olderPath
	args[slices.Index(args, c.result)] = result
	return command{name: "the older worker", args: args, result: result}
}

// checkWithOlder demands the older worker's bytes for a command that has run.
func (b *bench) checkWithOlder(row string, ours command) {
	if !b.checksOlder {
		return
	}
	kept := b.cached("older-"+regexp.MustCompile(`\W+`).ReplaceAllString(row, "-"), func(path string) {
		result := b.path("older" + filepath.Ext(ours.result))
		b.older(ours, result).run()
		check(os.WriteFile(path, []byte(digest(result)), 0o644))
	})
	if digest(ours.result) != string(must(os.ReadFile(kept))) {
		failf("wrong answer: %s is not what %s writes", ours.result, b.olderPath)
	}
}

// race returns the cells of a row: our time, the peers', and the ratio to the fastest.
func (b *bench) race(row string, ours command, peers []command) []string {
	times := b.measure(append([]command{ours}, peers...)...)
	b.checkWithOlder(row, ours)
	if len(peers) == 0 {
		return []string{times[0].String(), "", ""}
	}
	var beside []string
	fastest := times[1].wall
	for i, peer := range peers {
		if must(os.Stat(peer.result)).Size() == 0 {
			failf("%s wrote nothing to %s", peer.name, peer.result)
		}
		beside = append(beside, fmt.Sprintf("%s %v", peer.name, times[1+i]))
		fastest = min(fastest, times[1+i].wall)
	}
	ratio := fastest.Seconds() / times[0].wall.Seconds()
	return []string{times[0].String(), strings.Join(beside, "; "), fmt.Sprintf("%.1f× as fast", ratio)}
}

// timesAsLong returns the cells of a row that compares two runs of a worker.
func timesAsLong(times []timing, other string) []string {
	ratio := times[0].wall.Seconds() / times[1].wall.Seconds()
	return []string{times[0].String(), fmt.Sprintf("%s %v", other, times[1]), fmt.Sprintf("%.2f× the time", ratio)}
}

func (b *bench) againstDatabases(row string, job counting) []string {
	var peers []command
	if !b.skip.MatchString(clickHouse) {
		peers = append(peers, b.clickhouse(job.clickhouseQuery(), b.path("text-clickhouse.tsv")))
	}
	if !b.skip.MatchString(duckDB) {
		peers = append(peers, b.duckdb(`COPY (%s) TO %s (HEADER false, DELIMITER '\t')`,
			job.duckdbQuery(), sqlString(b.path("text-duckdb.tsv"))))
	}
	return b.race(row, b.count("text.tsv", job.workerArguments()...), peers)
}

func (b *bench) wordsOfBzip2(row string) []string {
	packed := b.cached("mixed.jsonl.bz2", func(path string) {
		pipeline := []string{"sh", "-c", `cat "$@" | bzip2`, "sh"}
		command{args: append(pipeline, b.mixed().files()...), stdout: path}.run()
	})
	unpacked := b.path("text-bzcat.jsonl")
	line := []string{"sh", "-c", `bzcat "$0" >"$1"`, packed, unpacked}
	bzcat := command{name: "`bzcat`", args: line, inputs: []string{packed}, result: unpacked}
	cells := b.race(row, b.count("text.tsv", packed), []command{bzcat})
	plain := b.count("text-plain.tsv", unpacked)
	plain.run()
	sameBytes(b.path("text.tsv"), plain.result)
	return cells
}

func (b *bench) wordsOfGrown(row string, as storage) []string {
	cells := b.againstDatabases(row, counting{corpus: b.grown(as, shards), n: 1})
	if as != asText {
		plain := b.count("text-plain.tsv", b.grown(asText, shards).folder)
		plain.run()
		sameBytes(b.path("text.tsv"), plain.result)
	}
	return cells
}

func (b *bench) topOfCode(row string) []string {
	words := []string{b.code().folder, "--memory", "1G", "--tmp", b.dataFolder}
	ours := b.count("text.tsv", append(words, "--ngram", "10", "--top", "100")...)
	times := b.measure(ours, b.count("text-plain.tsv", words...))
	b.checkWithOlder(row, ours)
	return timesAsLong(times, "its words")
}

func (b *bench) documentMatrix(row string) []string {
	var peers []command
	if !b.skip.MatchString(scikitLearn) {
		result := b.path("text-scikit-learn.mtx")
		peer := b.python("matrix.py", append([]string{result}, b.mixed().files()...)...)
		peer.name, peer.result = scikitLearn, result
		peers = append(peers, peer)
	}
	return b.race(row, b.count("text.mtx", b.mixed().folder, "--by-document", "--id-field", "id"), peers)
}

func (b *bench) verbatim(string) []string {
	input := b.grown(asText, shards).folder
	times := b.measure(b.count("text.tsv", input, "--words", "verbatim"), b.count("text-plain.tsv", input))
	return timesAsLong(times, "the standard rule")
}

func (b *bench) bytesSent(string) []string {
	b.engineJob(4, "count", b.mixed().folder, "--ngram", "3").run()
	figures := b.figures()
	check(os.RemoveAll(b.path("engine")))
	sent, input := 0.0, float64(figures.InputBytes)
	for _, size := range byRank(figures, func(rank report.Rank) float64 { return float64(rank.SentBytes) }) {
		sent += size
	}
	return []string{
		fmt.Sprintf("%.0f MB", sent/1e6), fmt.Sprintf("the input %.0f MB", input/1e6),
		fmt.Sprintf("%.2f× the bytes", sent/input),
	}
}

// tenTimes counts so many files of grown, and ten times as many.
func (b *bench) tenTimes(files int, args ...string) []string {
	all := b.grown(asText, 40).files()
	args = append(args, "--tmp", b.dataFolder)
	large := b.count("text.tsv", slices.Concat(args, all[:10*files])...)
	small := b.count("text-plain.tsv", slices.Concat(args, all[:files])...)
	return timesAsLong(b.measure(large, small), "a tenth of it")
}

func (b *bench) againstOlder(input string, runs int) []string {
	ours := b.count("text.tsv", input)
	older := b.older(ours, b.path("text-plain.tsv"))
	repeated := *b
	repeated.runs = runs
	times := repeated.measure(ours, older)
	sameBytes(ours.result, older.result)
	return timesAsLong(times, older.name)
}
