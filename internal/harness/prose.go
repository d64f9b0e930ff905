package harness

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Prose returns real English for a benchmark: the first 16 MiB of Debian's
// dict-gcide or, where that is not installed, the book that comes with Go.
func Prose(t testing.TB) []byte {
	t.Helper()
	file, err := os.Open("/usr/share/dictd/gcide.dict.dz")
	if err != nil {
		return GoFile(t, "src/testdata/Isaac.Newton-Opticks.txt")
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(io.LimitReader(unpacked, 16<<20))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// GoFile returns a file of the Go distribution.
func GoFile(t testing.TB, path string) []byte {
	t.Helper()
	root := strings.TrimSpace(Command{Program: "go", Args: []string{"env", "GOROOT"}}.Output(t))
	content, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return content
}
