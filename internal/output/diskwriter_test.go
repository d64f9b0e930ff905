package output

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rankfold/rankfold/internal/fault"
)

func TestAStretchLandsAtItsOffsetHoweverItIsCut(t *testing.T) {
	text := bytes.Repeat([]byte("0123456"), writeUnit/2)
	for _, offset := range []int{0, 5, writeUnit - 1, writeUnit} {
		for _, step := range []int{1000, writeUnit, len(text)} {
			path := filepath.Join(t.TempDir(), "file")
			file, err := os.Create(path)
			must(t, err)
			writer := diskWriter{file: file, syncer: new(syncer), offset: int64(offset)}
			for chunk := range slices.Chunk(text, step) {
				_, err := writer.Write(chunk)
				must(t, err)
			}
			must(t, writer.close())
			if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, append(make([]byte, offset), text...)) {
				t.Errorf("at %d in steps of %d, the file has %d bytes that differ, %v", offset, step, len(got), err)
			}
		}
	}
}

func TestAFailedBackgroundSyncFailsTheResult(t *testing.T) {
	reader, cannotSync, err := os.Pipe()
	must(t, err)
	defer func() { must(t, errors.Join(reader.Close(), cannotSync.Close())) }()
	if syncFile(cannotSync) == nil {
		t.Skip("this system does not refuse to sync a pipe")
	}
	root := t.TempDir()
	_, _, err = testJob{options: Options{Path: root + "/out/", WholeParts: true}, fill: func(rank int, d *Destination) error {
		d.stage.syncer.start(cannotSync)
		return oneRowEach(rank, d)
	}}.run(t)
	expectError(t, err, fault.Plain, "cannot write "+root+"/out")
	tree{}.expectAt(t, root)
}
