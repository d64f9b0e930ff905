package disk

import (
	"errors"
	"io"
	"os"
	"testing"
)

func expectOnly(t *testing.T, names int, path, content string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	must(t, err)
	got, err := os.ReadFile(path)
	if len(entries) != names || string(got) != content {
		t.Errorf("the folder holds %v, and %s holds %q, %v", entries, path, got, err)
	}
}

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))
	must(t, os.Symlink("file", "link"))
	broken := errors.New("broken")
	err := WriteThenRename("unfinished", "file", func(file io.Writer) error {
		_, _ = file.Write(make([]byte, 2*writeUnit))
		return broken
	})
	if !errors.Is(err, broken) {
		t.Errorf("the failure became %v", err)
	}
	expectOnly(t, 2, "file", "old")

	must(t, WriteFile("link", []byte("new")))
	expectOnly(t, 2, "file", "new")
	if info, err := os.Stat("file"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file lost its permissions: %v, %v", info, err)
	}
}

func TestAnUnnamedFileIsInNoListing(t *testing.T) {
	folder := t.TempDir()
	file, err := CreateUnnamed(folder)
	must(t, err)
	defer file.Close()
	_, err = file.WriteString("text")
	must(t, err)
	if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}
