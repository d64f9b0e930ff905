package main

import (
	"flag"
	"path/filepath"
	"regexp"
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
			worker := harness.Command{Program: harness.Worker(t), Ranks: *ranks}
			demandOneError(t, worker, name+" --treads 2", 2, "--treads")
			if name != "count" { // which has a sample
				demandOneError(t, worker, name, 2, "")
			}
			if args, special := withInput[name]; special {
				demandOneError(t, worker, name+" "+args, 1, "absent")
			} else if name != "sum" {
				demandOneError(t, worker, name+" absent", 1, "absent")
			}
		})
	}
}

func TestTheLauncherExplainsTheUsualMistakes(t *testing.T) {
	harness.Worker(t)
	launcher := harness.Command{Program: harness.Launcher(t)}
	for _, mistake := range []struct {
		line   string
		status int
		cause  string
	}{
		{"rnu", 2, "did you mean run?"},
		{"count absent", 2, "launcher run -- count"},
		{"--treads 2", 2, "--treads"},

		{"run --treads 2", 2, "--treads"},
		{"run -- count --treads 2", 2, "--treads"},
		{"run -- count absent", 1, "absent"},
		{"run --hostfile absent", 1, "hostfile absent"},
		{"run --program absent", 1, "--program absent"},

		{"scale", 2, "-o DIR"},
		{"scale -o out", 2, "after --"},
		{"scale --treads 2", 2, "--treads"},
		{"scale --ranks 1 -o out -- count --treads 2", 2, "--treads"},
		{"scale --ranks 1 -o out -- count absent", 1, "absent"},
		{"scale --ranks 1 -o out --hostfile absent -- count", 1, "hostfile absent"},

		{"submit --dry-run", 2, "after --"},
		{"submit --dry-run --treads 2", 2, "--treads"},
		{"submit --dry-run -- count --treads 2", 2, "--treads"},

		{"doctor --treads 2", 2, "--treads"},
		{"doctor --hostfile absent", 1, "hostfile absent"},
	} {
		t.Run(mistake.line, func(t *testing.T) {
			t.Parallel()
			demandOneError(t, launcher, mistake.line, mistake.status, mistake.cause)
		})
	}
}

var startOfError = regexp.MustCompile(`(?m)error|^launcher: `)

func demandOneError(t *testing.T, command harness.Command, line string, status int, cause string) {
	t.Helper()
	command.Dir, command.Args = t.TempDir(), strings.Fields(line)
	got := command.Run(t)
	t.Logf("%s %s\n%s", filepath.Base(command.Program), line, got.Stderr)
	errors := len(startOfError.FindAllString(got.Stderr, -1))
	if got.Status != status || got.Stdout != "" || errors != 1 || !strings.Contains(got.Stderr, cause) {
		t.Errorf("exit status %d, want %d and one error with %q", got.Status, status, cause)
	}
}
