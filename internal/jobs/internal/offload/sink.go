package offload

import (
	"golang.org/x/sys/cpu"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/words"
)

// sink applies the word rule for a dictionary, and lets a pass make a task's runs of its text.
type sink struct {
	task    *engine.Task
	pass    Pass
	folders []folder // by worker
}

type folder struct {
	words.Scanner
	_ cpu.CacheLinePad
}

func newSink(t *engine.Task, pass Pass, workers int) *sink {
	s := &sink{task: t, pass: pass, folders: make([]folder, workers)}
	for worker := range s.folders {
		s.folders[worker].Scanner = *pass.Rule.NewScanner()
	}
	return s
}

func (s *sink) Fold(worker int, token []byte, count uint64, yield func(word []byte)) {
	s.folders[worker].Tally(token, count, func(word []byte) {
		if s.pass.IsKept == nil || s.pass.IsKept(word) {
			yield(word)
		}
	})
}

func (s *sink) Take(text *dictionary.Text) error {
	runs := &Runs{task: s.task, Workers: make([]Worker, len(s.folders))}
	for worker := range s.folders {
		runs.Workers[worker] = Worker{Run: s.task.NewRun(), Totals: s.task.NewRun()}
		if !s.pass.IsRepeat {
			s.folders[worker].Report(s.task)
		}
	}
	err := s.pass.Take(text, runs)
	for _, worker := range runs.Workers {
		if worker.cells > 0 {
			s.task.Count("gpu_cells", worker.cells)
		}
	}
	return err
}

// Runs are where a dictionary's workers write records, all at once.
type Runs struct {
	task    *engine.Task
	Workers []Worker
}

// Worker writes records in order.
type Worker struct {
	Run *engine.RunWriter
	// Totals is for a record that sorts before those of which it is the sum.
	Totals     *engine.RunWriter
	Key, Value []byte
	cells      int64 // of the word × document matrix
	_          cpu.CacheLinePad
}

// End ends the order, while no worker runs.
func (r *Runs) End() error {
	for _, worker := range r.Workers {
		worker.Run.Close()
		worker.Totals.Close()
	}
	return r.task.Err()
}
