package main

import (
	"io/fs"
	"os"
	"slices"
	"testing"

	"golang.org/x/mod/module"

	"github.com/rankfold/rankfold/internal/harness"
)

// One file with a name such as nul.txt would make go install refuse the whole module.
func TestEveryFileMayBeInAModule(t *testing.T) {
	err := fs.WalkDir(os.DirFS(harness.Root(t)), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return module.CheckFilePath(path)
		case slices.Contains([]string{".git", "build", "dist", "vendor"}, path):
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
