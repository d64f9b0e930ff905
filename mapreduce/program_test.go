package mapreduce_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) {
	harness.Scripts(t, "testdata", "examples/anagrams", "examples/sensors", "examples/unknown",
		"mapreduce/testdata/ownflags")
}

func TestAnExampleBuildsAsAModuleOfItsOwn(t *testing.T) {
	folder := t.TempDir()
	// In a workspace the packages need no network, and are compiled already.
	goTool(t, folder, "mod", "init", "example.com/mine")
	goTool(t, folder, "work", "init", ".", harness.Root(t))
	write(t, filepath.Join(folder, "main.go"), read(t, "examples/wordcount/main.go"))
	goTool(t, folder, "build", "-buildvcs=false", "-ldflags=-w", "-o", "mine")

	readme := filepath.Join(harness.Root(t), "README.md")
	got := harness.Command{Program: filepath.Join(folder, "mine"), Args: []string{readme}}.Output(t)
	if want := harness.Output(t, harness.Alone, "count", readme); got != want {
		t.Errorf("got\n%.300s\nbut worker count gives\n%.300s", got, want)
	}
	packages := goTool(t, folder, "list", "-deps")
	for _, unwanted := range []string{"gorgonia.org", module + "/gpu", module + "/internal/report/chart"} {
		if strings.Contains(packages, unwanted) {
			t.Errorf("a user's program links %s", unwanted)
		}
	}
}
