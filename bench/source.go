package main

import (
	"os"
	"path/filepath"
)

// sourceSuite counts text unlike prose: the 78,000 files of the Linux kernel.
func sourceSuite(b *bench) {
	const row = "the Linux 6.1 source tree"
	if !b.wants(row) {
		return
	}
	tree := b.cached("linux", func(folder string) {
		check(os.Mkdir(folder, 0o755))
		archive := filepath.Join(b.debian("linux-source-6.1"), "usr/src/linux-source-6.1.tar.xz")
		command{args: []string{"tar", "-xf", archive, "--strip-components=1"}, folder: folder}.run()
		command{args: []string{"find", ".", "-type", "l", "-delete"}, folder: folder}.run()
	})
	// DuckDB gets one file, with the same text, since it is slow to open many.
	joined := b.cached("linux.txt", func(path string) {
		script := `find . -name '.?*' -prune -o -type f -print0 | xargs -0 cat | tr -d '\000\001\r'`
		command{args: []string{"sh", "-c", script}, folder: tree, stdout: path}.run()
	})
	ours, theirs, plain := b.path("source-rankfold.tsv"), b.path("source-duckdb.tsv"), b.path("source-alone.tsv")
	b.compare(row, b.worker(cores, "count", tree, "-o", ours), b.duckdbCount(sqlWordsByPattern, joined, theirs), func() {
		b.worker(alone, "count", tree, "--threads", "1", "--memory", "64M", "-o", plain).run()
		sameBytes(ours, plain)
	})
}
