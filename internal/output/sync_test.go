package output

import (
	"errors"
	"os"
	"testing"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

func TestAFailedBackgroundSyncFailsTheResult(t *testing.T) {
	reader, cannotSync, err := os.Pipe()
	must(t, err)
	defer func() { must(t, errors.Join(reader.Close(), cannotSync.Close())) }()
	if disk.Sync(cannotSync) == nil {
		t.Skip("this system does not refuse to sync a pipe")
	}
	root := t.TempDir()
	_, _, err = testJob{options: Options{Path: root + "/out/", WholeParts: true}, fill: func(rank int, d *Destination) error {
		d.stage.syncer.Start(cannotSync)
		return oneRowEach(rank, d)
	}}.run(t)
	expectError(t, err, fault.Plain, "cannot write "+root+"/out")
	tree{}.expectAt(t, root)
}
