package main

import (
	"math"
	"os"
	"strconv"
	"strings"
)

func sumSuite(b *bench) {
	loop, ours, theirs := b.path("plainsum"), b.path("sum-rankfold.txt"), b.path("sum-loop.txt")
	command{args: []string{"go", "build", "-o", loop, "./bench/plainsum"}}.run()
	number := func(path string) float64 {
		return must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(path)))), 64))
	}
	for _, formula := range []string{"sqrt(i)", "(-1)^(i+1)/i"} {
		if row := "`" + formula + "` to 1e8, no mpirun"; b.wants(row) {
			worker := b.worker(alone, "sum", formula, "--to", "1e8")
			worker.stdout = ours
			b.compare(row, worker, command{name: "a plain Go loop", args: []string{loop, formula}, stdout: theirs}, func() {
				if math.Abs(number(ours)/number(theirs)-1) > 1e-9 {
					failf("%s is %v, but the loop gives %v", formula, number(ours), number(theirs))
				}
			})
		}
	}
}
