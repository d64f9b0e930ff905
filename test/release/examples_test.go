package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/test/sample"
)

// examples are the arguments of the release's example programs.
var examples = map[string]string{
	"anagrams":  "book.txt",
	"index":     "corpus",
	"mean":      "book.txt readings.jsonl",
	"relative":  "book.txt",
	"sensors":   "readings.csv",
	"unknown":   "stop.txt corpus/ann",
	"wordcount": "book.txt corpus.tar",
}

// buildAgainstToday compiles the release's examples as a user would, in a module
// of their own, and returns the folder of the programs.
func buildAgainstToday(t *testing.T) string {
	const module = "github.com/rankfold/rankfold"
	sources, root := filepath.Join(releaseFolder(t), "examples"), harness.Root(t)
	// In a lasting folder, go build links again only after a change.
	folder := filepath.Join(root, "build", "test", "release-examples")
	check(t, os.RemoveAll(filepath.Join(folder, "examples")))
	check(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(sources)))
	execute(t, root, "cp", "go.mod", "go.sum", folder)
	execute(t, folder, "go", "mod", "edit", "-module=example.com/user",
		"-require="+module+"@v1.0.0", "-replace="+module+"="+root)
	execute(t, folder, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", "bin/", "./examples/...")
	return filepath.Join(folder, "bin")
}

func TestTheReleasesExamplesRunUnchanged(t *testing.T) {
	programs, inputs := buildAgainstToday(t), sample.Write(t)
	harness.Worker(t) // makes a cached result depend on today's sources
	for name, line := range examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, old, today := job{inputs, line}, released(t, name), filepath.Join(programs, name)
			want := j.answer(t, old, harness.Alone)
			t.Run("alone", func(t *testing.T) { demandSame(t, j.answer(t, today, harness.Alone), want) })
			t.Run("ranks", func(t *testing.T) { demandSame(t, j.answer(t, today, 3), want) })
		})
	}
}
