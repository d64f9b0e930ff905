//go:build !race

package mapreduce_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	type key struct {
		Line   []byte
		Number int64 `sort:"desc"`
	}
	const records = 50_000
	path := mapreducetest.File(t, strings.Repeat("a line\n", records))
	job := mapreduce.Job[key, int64]{
		NewMapper: func(_ *mapreduce.Task, emit func(key, int64)) (func(mapreduce.Record) error, error) {
			number := int64(0)
			return func(line mapreduce.Record) error { number++; emit(key{line.Bytes, number / 2}, number); return nil }, nil
		},
		Reduce: func(group *mapreduce.Group[key, int64], out *mapreduce.Rows) error {
			for k, value := range group.All() {
				out.Row(group.Key().Line, k.Number, float64(value))
			}
			return nil
		},
		Columns: []mapreduce.Column{mapreduce.Text("line"), mapreduce.Int("number"), mapreduce.Float("value")},
	}
	for _, job.Combine = range []func(int64, int64) int64{nil, mapreduce.Sum[int64]} {
		options := engine.Options{Threads: 1, Output: output.Options{Stdout: io.Discard}, Log: zerolog.Nop()}
		allocations := testing.AllocsPerRun(1, func() {
			work := cli.Program{Arguments: []string{path}}.Work(func(d *cli.Driver) error {
				return job.Run((*mapreduce.Driver)(d))
			})
			if err := engine.RunInProcess(context.Background(), 1, options, work); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > records/20 {
			t.Errorf("%v allocations for %d records", allocations, records)
		}
	}
}
