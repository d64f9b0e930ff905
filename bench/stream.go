package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
)

const (
	awkMapper  = `{ for (i = 1; i <= NF; i++) print $i "\t1" }`
	awkReducer = `BEGIN { FS = OFS = "\t" } $1 "" != word { if (NR > 1) print word, n; word = $1 ""; n = 0 } { n += $2 } END { if (NR) print word, n }`
)

func streamSuite(b *bench) {
	ours, theirs := b.path("stream-rankfold"), b.path("stream-sort.txt")
	stream := func(memory, input string, args ...string) command {
		return b.worker(alone, append([]string{"stream", "-input", input, "-output", ours,
			"--overwrite", "--memory", memory, "--tmp", b.dataFolder}, args...)...)
	}
	// Each script gets the memory, the folder for temporary files and the input.
	sort := func(name, script, memory, input string) command {
		line := []string{"env", "LC_ALL=C", "sh", "-c", script, "sh", memory, b.dataFolder, input, awkMapper, awkReducer}
		return command{name: name, args: line, stdout: theirs}
	}
	const sorter = `sort --parallel=2 -S "$1" -T "$2"`
	verify := func() { sameBytes(ours+"/part-00000", theirs) }

	for _, memory := range []string{"4G", "256M"} {
		if row := "sort 1 GB of 100-byte records with cat, in " + memory; b.wants(row) {
			input := b.sortRecords(10_000_000)
			b.compare(row, stream(memory, input, "-mapper", "cat", "-reducer", "cat"),
				sort("sort", sorter+` "$3"`, memory, input), verify)
		}
	}
	if row := "awk word count of 200 MB, in 1G"; b.wants(row) {
		input := b.prose(5)
		b.compare(row,
			stream("1G", input, "-cmdenv", "LC_ALL=C", "-mapper", "awk '"+awkMapper+"'", "-reducer", "awk '"+awkReducer+"'"),
			sort("awk, sort, awk", `awk "$4" "$3" | `+sorter+` | awk "$5"`, "1G", input), verify)
	}
	check(os.RemoveAll(ours))
	check(os.RemoveAll(theirs))
}

// sortRecords returns a file of n lines of 100 bytes: a random key of 10 printable
// bytes, a tab, and the line's number, so that lines with one key are in order.
func (b *bench) sortRecords(n int) string {
	return b.file(fmt.Sprintf("records-%d.txt", n), func(out *bufio.Writer) {
		random := rand.New(rand.NewPCG(1, 2))
		var text [10 + 78]byte
		for number := range n {
			for i := range text {
				text[i] = byte('!' + random.IntN('~'-'!'+1))
			}
			must(fmt.Fprintf(out, "%s\t%010d%s\n", text[:10], number, text[10:]))
		}
	})
}
