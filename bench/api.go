package main

import (
	"os"
	"os/exec"
)

// apiSuite times examples/wordcount, which has only the public API to work with.
func apiSuite(b *bench) {
	if row := "examples/wordcount, 400 MB of prose"; b.wants(row) {
		const copies = 10
		program, ours := b.path("wordcount"), b.path("api-rankfold.tsv")
		build := exec.Command("scripts/with-mpi.sh", "go", "build", "-o", program, "./examples/wordcount")
		build.Stderr = os.Stderr
		check(build.Run())
		input := b.prose(copies)
		b.compare(row, underMPI(cores, program, "-o", ours, input),
			b.duckdbCount(sqlWordsByPattern, input, b.path("api-duckdb.tsv")), func() {
				b.checkCounts(ours, b.decodedProse(), copies)
			})
	}
}
