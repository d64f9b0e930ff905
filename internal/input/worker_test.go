package input_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func TestFilesAsPeopleSavedThemGiveTheReferenceCounts(t *testing.T) {
	paths, _ := filepath.Glob(harness.Corpus(t, "wild", "*"))
	clean := make([]string, len(paths))
	for i, path := range paths {
		if clean[i] = path; filepath.Ext(path) == ".jsonl" {
			clean[i] = textOfRecords(t, path)
		}
	}
	got := harness.Output(t, harness.Alone, "count", harness.Corpus(t, "wild"))
	if want := harness.Reference(t, append([]string{"count"}, clean...)...); got != want || want == "" {
		t.Errorf("the counts have %d bytes and differ from the reference's %d", len(got), len(want))
	}
}

// textOfRecords returns a plain file with the text of a JSON Lines file.
func textOfRecords(t *testing.T, path string) string {
	t.Helper()
	lines, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for line := range bytes.Lines(lines) {
		var record struct{ Text string }
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		text = append(text, record.Text+"\n"...)
	}
	plain := filepath.Join(t.TempDir(), "plain.txt")
	if err := os.WriteFile(plain, text, 0o644); err != nil {
		t.Fatal(err)
	}
	return plain
}

func TestRanksMeasureManyFilesTogether(t *testing.T) {
	const files = 2500 // enough for two of the three ranks
	folder, words := t.TempDir(), 0
	for i := range files {
		words += i % 7
		if err := os.WriteFile(filepath.Join(folder, strconv.Itoa(i)), bytes.Repeat([]byte("a "), i%7), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := harness.Output(t, 3, "count", folder), "a\t"+strconv.Itoa(words)+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
