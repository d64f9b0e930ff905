package mapreduce_test

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

type heldTotal struct {
	sum  int64
	emit func(string, int64)
}

func (h *heldTotal) Flush() {
	h.emit("sum", h.sum)
	h.sum = 0
}

func TestKeptTotalsAreFlushedForEachInput(t *testing.T) {
	source := func(first, end int64) mapreduce.Source[string, int64] {
		return mapreduce.Source[string, int64]{
			Input: mapreduce.Range(first, end),
			NewMapper: func(task *mapreduce.Task, emit func(string, int64)) (func(mapreduce.Record) error, error) {
				create := func() (*heldTotal, error) { return &heldTotal{emit: emit}, nil }
				held, err := mapreduce.Keep(task, create)
				if again, _ := mapreduce.Keep(task, create); again != held {
					t.Error("the state was made twice")
				}
				return func(r mapreduce.Record) error { held.sum += r.Number; return nil }, err
			},
		}
	}
	job := mapreduce.Job[string, int64]{
		Sources: []mapreduce.Source[string, int64]{source(0, 60_000), source(60_000, 100_001)},
		Combine: mapreduce.Sum[int64],
	}
	if got, want := mapreducetest.Run(t, job), "sum\t5000050000\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
