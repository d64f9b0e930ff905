package disk

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAStretchLandsAtItsOffsetHoweverItIsCut(t *testing.T) {
	text := bytes.Repeat([]byte("0123456"), writeUnit/2)
	for _, offset := range []int{0, 5, writeUnit - 1, writeUnit} {
		for _, step := range []int{1000, writeUnit, len(text)} {
			path := filepath.Join(t.TempDir(), "file")
			file, err := os.Create(path)
			must(t, err)
			writer := Writer{File: file, Syncer: new(Syncer), Offset: int64(offset)}
			for chunk := range slices.Chunk(text, step) {
				_, err := writer.Write(chunk)
				must(t, err)
			}
			must(t, writer.Close())
			if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, append(make([]byte, offset), text...)) {
				t.Errorf("at %d in steps of %d, the file has %d bytes that differ, %v", offset, step, len(got), err)
			}
		}
	}
}
