package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const (
	noCorpus        = "RANKFOLD_CORPUS is not set"
	noPython        = "python3, 3.10 or later, is not installed"
	referenceScript = "test/reference/reference.py"
)

func corpusFolder() string { return os.Getenv("RANKFOLD_CORPUS") }

// Corpus returns a path inside the folder that RANKFOLD_CORPUS names, or skips.
func Corpus(t testing.TB, elements ...string) string {
	t.Helper()
	if corpusFolder() == "" {
		t.Skip(noCorpus)
	}
	return filepath.Join(append([]string{corpusFolder()}, elements...)...)
}

// ReferenceScript returns the path of reference.py, or skips where it cannot run.
func ReferenceScript(t testing.TB) string {
	t.Helper()
	if !hasPython() {
		t.Skip(noPython)
	}
	return filepath.Join(Root(t), referenceScript)
}

// hasPython reports whether python3 is one that reference.py runs on.
var hasPython = sync.OnceValue(func() bool {
	return exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 10))").Run() == nil
})

// Reference returns the output of reference.py, or skips.
func Reference(t testing.TB, args ...string) string {
	t.Helper()
	return Command{Program: "python3", Args: append([]string{ReferenceScript(t)}, args...)}.Output(t)
}
