package main

import (
	"flag"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

var ranks = flag.Int("ranks", harness.Alone, "the ranks at which every command meets the usual mistakes")

// withInput has each job's shortest command line that reads the file "absent".
var withInput = map[string]string{
	"attribute": "--train absent --leave-one-out",
	"find":      "--phrase word absent",
	"join":      "absent absent --on id",
	"overlap":   "--against absent absent",
	"series":    "absent --key a --order b",
	"stats":     "absent --key a --value b",
	"stream":    "-input absent -output out -mapper cat",
}

func TestEveryCommandExplainsTheUsualMistakes(t *testing.T) {
	for _, command := range newRoot().Commands() {
		name := command.Name()
		if name == "help" || name == "completion" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if command.Example == "" {
				t.Error("its help has no example")
			}
			demandOneError(t, name+" --treads 2", 2, "--treads")
			if name != "count" { // which has a sample
				demandOneError(t, name, 2, "")
			}
			if args, special := withInput[name]; special {
				demandOneError(t, name+" "+args, 1, "absent")
			} else if name != "sum" {
				demandOneError(t, name+" absent", 1, "absent")
			}
		})
	}
}

func demandOneError(t *testing.T, line string, status int, cause string) {
	t.Helper()
	got := harness.Command{Ranks: *ranks, Dir: t.TempDir(), Args: strings.Fields(line)}.Run(t)
	t.Logf("worker %s\n%s", line, got.Stderr)
	if got.Status != status || got.Stdout != "" || strings.Count(got.Stderr, "error") != 1 || !strings.Contains(got.Stderr, cause) {
		t.Errorf("worker %s: exit status %d, want %d and one error with %q", line, got.Status, status, cause)
	}
}
