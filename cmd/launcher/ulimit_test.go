//go:build cluster

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

// ulimit -u does not bind root, so this runs as a user who has no other process.
func TestClusterFewProcesses(t *testing.T) {
	t.Parallel()
	s, user := newSite(t), strconv.Itoa(1<<30+os.Getpid())
	writeFile(t, s.path("worker"), readFile("", harness.Worker(t)))
	if err := os.Chmod(filepath.Dir(s.dir), 0o755); err != nil {
		t.Fatal(err)
	}
	result := s.in(harness.Command{Program: "setpriv", Args: []string{
		"--reuid", user, "--regid", user, "--clear-groups",
		"prlimit", "--nproc=40", "./worker", "count", "corpus", "--threads", "64",
	}}).Run(t)
	s.wantCounts(result.Stdout)
	wantText(t, result.Stderr, "warning: ulimit -u has no room for --threads 64")
}
