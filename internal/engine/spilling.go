package engine

import (
	"cmp"
	"os"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// Tmp returns the folder for temporary files.
func (j *Job) Tmp() string { return cmp.Or(j.options.Tmp, os.TempDir()) }

// NewSpillFile returns a temporary file. What is written to it counts as spilled.
func (j *Job) NewSpillFile() (sortpartition.SpillFile, error) {
	file, err := j.createSpillFile()
	if err != nil {
		return nil, err
	}
	return countedFile{file, &j.spilledByTasks}, nil
}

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

type countedFile struct {
	sortpartition.SpillFile
	written *atomic.Int64
}

func (f countedFile) WriteAt(data []byte, offset int64) (int, error) {
	f.written.Add(int64(len(data)))
	return f.SpillFile.WriteAt(data, offset)
}
