package input_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rankfold/rankfold/internal/input"
)

// FuzzDocuments demands the same documents, or an error, however a file of records
// or markup is cut. Run it with -fuzzminimizetime 10x, as FuzzAnyFile.
func FuzzDocuments(f *testing.F) {
	names := []string{"f.jsonl", "f.json", "f.csv", "f.html", "f"}
	for name, seed := range []string{
		`{"a": {"b": "x\ny"}}` + "\n" + `{"a": [{"b": ["z"]}]}`, "[\n{\"a.b\":\n1}, {}]", "a.b,c\n\"x\n\"\"y\",1\r\nz,2\n", "<p>a&amp;<!--b-->", "a.b\nx\n",
	} {
		f.Add([]byte(seed), uint8(name), uint8(3))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, stored []byte, name, size uint8) {
		path := filepath.Join(folder, names[int(name)%len(names)])
		if err := os.WriteFile(path, stored, 0o644); err != nil {
			t.Fatal(err)
		}
		defer os.Remove(path)
		options := input.Options{Field: "a.b"}
		if filepath.Ext(path) == ".html" {
			options.Field = ""
		}
		whole, err := readArgument(t, path, options)
		options.SplitSize = int64(len(stored)/16) + int64(size)
		cut, cutErr := readArgument(t, path, options)
		if err == nil && cutErr == nil && !slices.Equal(whole.documents, cut.documents) {
			t.Errorf("read %q whole and %q in pieces", whole.documents, cut.documents)
		}
	})
}
