package checkpoint

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB) *sortpartition.Store {
	store := sortpartition.NewStore(1<<30, nil)
	t.Cleanup(store.Close)
	return store
}

func describe(sorted sortpartition.Runs) (text string) {
	for i := range sorted {
		for merger := sortpartition.NewMerger(context.Background(), sorted[i:i+1].Share(), nil); merger.Next(); {
			text += fmt.Sprintf("%s=%s ", merger.Key, merger.Value)
		}
		text += "|"
	}
	return text
}

const sampleRuns = "a=1 c=1 |b=1 |"

func sampleFile(t testing.TB) []byte {
	writer := runs.NewWriter(newStore(t))
	var sorted sortpartition.Runs
	for _, keys := range []string{"ac", "b"} {
		for _, key := range []byte(keys) {
			writer.Add([]byte{key}, []byte("1"))
		}
		run, err := writer.Finish()
		check(t, err)
		sorted = append(sorted, run)
	}
	var file bytes.Buffer
	check(t, writeFile(t.Context(), &file, "note", sorted))
	return file.Bytes()
}

func decoded(t testing.TB, file []byte) (string, error) {
	var note string
	sorted, err := readFile(bytes.NewReader(file), int64(len(file)), newStore(t), &note)
	return note + ": " + describe(sorted), err
}

func TestEveryTornOrChangedFileIsNoticed(t *testing.T) {
	file := sampleFile(t)
	if got, err := decoded(t, file); err != nil || got != "note: "+sampleRuns {
		t.Fatalf("the whole file gave %q (%v)", got, err)
	}
	for at := range file {
		changed := bytes.Clone(file)
		changed[at] ^= 0x10
		for _, damaged := range [][]byte{file[:at], changed, append(bytes.Clone(file), file[at])} {
			if got, err := decoded(t, damaged); !isDamaged(err) {
				t.Errorf("%q gave %q (%v)", damaged, got, err)
			}
		}
	}
}

func FuzzReadFile(f *testing.F) {
	f.Add(sampleFile(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		if got, err := decoded(t, file); err != nil && !isDamaged(err) || err == nil && got != "note: "+sampleRuns {
			t.Errorf("%q gave %q (%v)", file, got, err)
		}
	})
}

func TestAFolderWithOtherFilesIsLeftAlone(t *testing.T) {
	path := t.TempDir()
	check(t, os.WriteFile(filepath.Join(path, "thesis.tex"), nil, 0o666))
	_, err := own(path, nil)
	if entries, _ := os.ReadDir(path); err == nil || !strings.Contains(err.Error(), "thesis.tex") || len(entries) != 1 {
		t.Errorf("got %v, and the folder holds %v", err, entries)
	}
}

func TestManifests(t *testing.T) {
	for content, refusal := range map[string]string{`{"format_version": 99}`: "a later rankfold", `{"format_ver`: ""} {
		path := t.TempDir()
		folder, err := own(path, nil)
		check(t, err)
		check(t, folder.save(t.Context(), 1, "note", nil))
		folder.close()
		check(t, os.WriteFile(filepath.Join(path, manifestName), []byte(content), 0o666))
		folder, err = own(path, nil)
		left, _ := filepath.Glob(filepath.Join(path, "*"+fileSuffix))
		if refusal != "" {
			if err == nil || !strings.Contains(err.Error(), refusal) || len(left) != 1 {
				t.Errorf("%s gave %v, and left %v", content, err, left)
			}
			continue
		}
		check(t, err)
		folder.close()
		if len(left) != 0 {
			t.Errorf("a torn manifest left %v, of which nothing is known", left)
		}
	}
}
