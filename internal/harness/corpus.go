package harness

import (
	"os"
	"path/filepath"
	"testing"
)

const noCorpus = "RANKFOLD_CORPUS is not set"

func corpusFolder() string { return os.Getenv("RANKFOLD_CORPUS") }

func referenceScript() string { return filepath.Join(corpusFolder(), "..", "reference.py") }

// Corpus returns a path inside the folder that RANKFOLD_CORPUS names, or skips.
func Corpus(t testing.TB, elements ...string) string {
	t.Helper()
	if corpusFolder() == "" {
		t.Skip(noCorpus)
	}
	return filepath.Join(append([]string{corpusFolder()}, elements...)...)
}

// Reference returns the output of reference.py, which lies beside the corpus,
// or skips.
func Reference(t testing.TB, args ...string) string {
	t.Helper()
	Corpus(t)
	return Command{Program: "python3", Args: append([]string{referenceScript()}, args...)}.Output(t)
}
