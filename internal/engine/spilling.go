package engine

import (
	"cmp"
	"os"

	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// Tmp returns the folder for temporary files.
func (j *Job) Tmp() string { return cmp.Or(j.options.Tmp, os.TempDir()) }

// NewSpool returns an empty spool in the rank's store, for a task's own use.
func (j *Job) NewSpool() *runs.Spool { return runs.NewSpool(j.store) }

func (j *Job) createSpillFile() (sortpartition.SpillFile, error) {
	j.firstSpill.Do(func() {
		if j.host.Index == 0 && runs.InMemory(j.Tmp()) {
			j.locate(j.Log().Warn()).Msgf("the spill folder %s is memory (tmpfs), "+
				"so spills use up the host's memory; name a folder on a disk with --tmp", j.Tmp())
		}
	})
	if j.options.CreateSpillFile != nil {
		return j.options.CreateSpillFile(j.Tmp())
	}
	return runs.CreateSpillFile(j.Tmp())
}
