package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/text"
)

func cooccurSuite(b *bench) {
	if row := "window 15 as GloVe's files"; b.wants(row) {
		b.againstGloVe(row, alone, b.prose(1))
	}
	if row := "window 15 as GloVe's files, two ranks"; b.wants(row) {
		b.againstGloVe(row, cores, b.prose(1))
	}
	if row := "window 15 as GloVe's files, all words on one line"; b.wants(row) {
		b.againstGloVe(row, alone, b.splitProse("one-line", " "))
	}
	if row := "window 5 within lines, as TSV"; b.wants(row) {
		ours, theirs := b.path("cooccur-rankfold.tsv"), b.path("cooccur-duckdb.tsv")
		peer := b.duckdb(`COPY (
			WITH lines AS (SELECT string_split(line, ' ') AS words FROM %s),
			pairs AS (SELECT unnest(words[:-gap - 1]) AS a, unnest(words[gap + 1:]) AS b FROM lines, range(1, 6) gaps(gap) WHERE len(words) > gap),
			ordered AS MATERIALIZED (SELECT a, b, count(*) AS n FROM pairs GROUP BY a, b)
			SELECT a, b, sum(n) FROM (FROM ordered UNION ALL SELECT b, a, n FROM ordered) GROUP BY a, b ORDER BY a, b
			) TO %s (HEADER false, DELIMITER '\t')`, sqlLines(b.splitProse("lines", "\n")), sqlString(theirs))
		b.compare(row, b.worker(alone, "cooccur", "--context", "line", b.prose(1), "-o", ours), peer,
			func() { sameBytes(ours, theirs) })
	}
	if row := "window 15, ten times the text, --memory 256M"; b.wants(row) {
		b.tenTimesTheText(row)
	}
}

// asGloVe returns the command that does what GloVe's tools do by default.
func (b *bench) asGloVe(ranks int, input, result string, minCount int, more ...string) command {
	return b.worker(ranks,
		append([]string{"cooccur", "--words", "space", "--keep-case", "--context", "line", "--weight", "harmonic",
			"--window", "15", "--min-count", strconv.Itoa(minCount), input, "--format", "glove", "-o", result}, more...)...)
}

func (b *bench) againstGloVe(row string, ranks int, input string) {
	ours, theirs := b.path("cooccur-rankfold.bin"), b.path("cooccur-glove.bin")
	programs := os.Getenv("GLOVE")
	if programs == "" {
		progressf("to compare with GloVe, set GLOVE to the absolute path of the folder with its vocab_count and cooccur")
		b.report(row, b.asGloVe(ranks, input, ours, 5), func() {})
		return
	}
	const script = `"$1/vocab_count" -verbose 0 -min-count 5 <"$2" >"$3.vocab" &&
		"$1/cooccur" -verbose 0 -window-size 15 -vocab-file "$3.vocab" <"$2" >"$3"`
	peer := command{name: "GloVe", args: []string{"sh", "-c", script, "sh", programs, input, theirs}, folder: b.dataFolder}
	b.compare(row, b.asGloVe(ranks, input, ours, 5), peer, func() {
		sameBytes(ours+".vocab", theirs+".vocab")
		sameGloVeCells(ours, theirs, 1)
	})
}

func (b *bench) tenTimesTheText(row string) {
	const copies, promised = 10, 256 << 20
	small, large := b.path("cooccur-once.bin"), b.path("cooccur-ten-times.bin")
	times := b.measure(
		b.asGloVe(alone, b.prose(copies), large, 5*copies, "--memory", "256M"),
		b.asGloVe(alone, b.prose(1), small, 5, "--memory", "256M"))
	sameGloVeCells(large, small, copies)
	if times[0].peakBytes > promised {
		failf("%s: it held %d MB", row, times[0].peakBytes>>20)
	}
	growth := times[0].wall.Seconds() / times[1].wall.Seconds()
	b.printRow(row, times[0].String(), "the text once", times[1].String(), fmt.Sprintf("%.3g× the time", growth))
}

// methodsSuite prints a table of its own, with the bytes that the ranks exchange.
func methodsSuite(b *bench) {
	fmt.Print("\n| flags | time and memory of a rank | MB exchanged |\n|---|---|---|\n")
	first, result, reportPath := "", b.path("cooccur-method.glove"), b.path("cooccur-report.json")
	for _, flags := range []string{"--method auto", "--method stripes",
		"--buckets 16", "--buckets 256", "--buckets 4096", "--method pairs"} {
		args := []string{"cooccur", "--min-count", "5", b.prose(1), "--memory", "1G", "-o", result, "--report", reportPath}
		times := b.measure(b.worker(cores, append(args, strings.Fields(flags)...)...))
		if first == "" {
			first = digest(result)
		} else if digest(result) != first {
			failf("%s gives another result", flags)
		}
		var run report.Report
		check(json.Unmarshal(must(os.ReadFile(reportPath)), &run))
		var sent int64
		for _, rank := range run.PerRank {
			sent += rank.SentBytes
		}
		fmt.Printf("| `%s` | %s | %d |\n", flags, times[0], sent>>20)
	}
}

// splitProse returns the dictionary as lowered words between single spaces, with
// lineEnd after the words of each line.
func (b *bench) splitProse(name, lineEnd string) string {
	return b.file("prose-split-"+name+".txt", func(out *bufio.Writer) {
		for line := range bytes.Lines(b.decodedProse()) {
			if words := slices.Collect(text.Words(line)); len(words) > 0 {
				must(out.WriteString(strings.Join(words, " ") + lineEnd))
			}
		}
	})
}

// sameGloVeCells gives up unless a file holds the cells of another, times a
// factor, to 1e-9.
func sameGloVeCells(path, other string, factor float64) {
	const recordSize = 16
	var readers [2]io.Reader
	for i, name := range []string{path, other} {
		file := must(os.Open(name))
		defer func() { check(file.Close()) }()
		readers[i] = bufio.NewReaderSize(file, 1<<20)
	}
	size := must(os.Stat(path)).Size()
	if size != must(os.Stat(other)).Size() {
		failf("%s and %s differ in size", path, other)
	}
	got, want := make([]byte, recordSize), make([]byte, recordSize)
	value := func(record []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(record[8:])) }
	for record := range size / recordSize {
		must(io.ReadFull(readers[0], got))
		must(io.ReadFull(readers[1], want))
		if !bytes.Equal(got[:8], want[:8]) || !(math.Abs(value(got)/(factor*value(want))-1) <= 1e-9) {
			failf("%s and %s differ in record %d", path, other, record)
		}
	}
}
