package mapreduce_test

import (
	"errors"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

type (
	counting   = mapreduce.Job[string, int]
	countGroup = mapreduce.Group[string, int]
)

func emitLine(line mapreduce.Record, emit func(string, int)) error {
	emit(string(line.Bytes), len(line.Bytes))
	return nil
}

func failOn(bad string, fail func() error) func(mapreduce.Record, func(string, int)) error {
	return func(line mapreduce.Record, _ func(string, int)) error {
		if string(line.Bytes) == bad {
			return fail()
		}
		return nil
	}
}

func TestFailuresSayWhereAndWhy(t *testing.T) {
	path := mapreducetest.File(t, strings.Repeat("fine\n", 41)+"bad\n1\n22\n")
	oneColumn := []mapreduce.Column{mapreduce.Text("a")}
	reduceNothing := func(*countGroup, *mapreduce.Rows) error { return nil }
	var noInts []int
	for want, program := range map[string]mapreduce.Program{
		`^\S+/input:42: no good$`: counting{Map: failOn("bad", func() error { return errors.New("no good") })},
		`^\S+/input:42: panic at failure_test.go:\d+ from failure_test.go:\d+: runtime error: index out of range`: counting{
			Map: failOn("bad", func() error { noInts[0]++; return nil })},
		`^integer 0: no good$`: counting{Input: mapreduce.Range(0, 1), Map: failOn("", func() error { return errors.New("no good") })},
		`^combining the key "fine": panic at failure_test.go:\d+: no sum$`: counting{Map: emitLine, Combine: func(int, int) int { panic("no sum") }},
		`^reducing the key "1": panic at failure_test.go:\d+: no row$`: counting{Map: emitLine, Columns: oneColumn,
			Reduce: func(*countGroup, *mapreduce.Rows) error { panic("no row") }},
		`2 cells.* 1 Columns`: counting{Map: emitLine, Columns: oneColumn,
			Reduce: func(_ *countGroup, out *mapreduce.Rows) error { out.Row("a", "b"); return nil }},
		`Row cannot write this \[\]int`: mapreduce.MapOnly{Columns: oneColumn,
			Map: func(_ mapreduce.Record, out *mapreduce.Rows) error { out.Row(noInts); return nil }},

		`^\S+/input:\d: panic at failure_test.go:\d+: runtime error: index out of range`: counting{Input: mapreduce.Table("1"),
			Map: func(row mapreduce.Record, _ func(string, int)) error { _ = row.Row().Cell(1); return nil }},
		`^\S+/input:2: "fine" is not a whole number`: counting{Input: mapreduce.Table("1"),
			Map: func(row mapreduce.Record, _ func(string, int)) error { _, err := row.Row().Int(0); return err }},
		`^panic at failure_test.go:\d+: no steps$`: mapreduce.Steps(func(*mapreduce.Driver) error { panic("no steps") }),
		`do not fit the job's Columns: .*"n"`:      counting{Map: emitLine, Columns: []mapreduce.Column{mapreduce.Int("n"), mapreduce.Int("size")}},

		`as "fine" is of "fine!"`: counting{GroupPrefix: func([]byte) int { return 1 },
			Map: func(_ mapreduce.Record, emit func(string, int)) error { emit("fine", 1); emit("fine!", 1); return nil }},
		`the groups "a" and "ab"`: counting{GroupPrefix: func(key []byte) int { return len(key) - 1 },
			Map: func(_ mapreduce.Record, emit func(string, int)) error { emit("a.", 1); emit("ab.", 1); return nil }},
		`GroupPrefix returns 2 for the key "1"`: counting{Map: emitLine, GroupPrefix: func([]byte) int { return 2 }},

		"no input files":                    counting{Input: mapreduce.Lines().From(), Map: emitLine},
		"made no result":                    mapreduce.Steps(func(*mapreduce.Driver) error { return nil }),
		"either Map or NewMapper":           counting{},
		"needs Columns":                     counting{Map: emitLine, Reduce: reduceNothing},
		"1 Columns, but .* 2 fields":        counting{Map: emitLine, Columns: oneColumn},
		"GroupBy is 2, but string has 1":    counting{Map: emitLine, GroupBy: 2},
		`map\[int\]int as a value.*a Codec`: mapreduce.Job[string, map[int]int]{},
		"needs Reduce .* holds a slice":     mapreduce.Job[string, []int]{},
		"no input or mapper":                mapreduce.Chain(counting{Map: emitLine}, func(*countGroup, func(string, int)) error { return nil }, counting{Map: emitLine}),
		"only one job may Run": mapreduce.Steps(func(d *mapreduce.Driver) error {
			return errors.Join(counting{Map: emitLine}.Run(d), counting{Map: emitLine}.Run(d))
		}),

		"^the combiner changes the answer": mapreduce.Job[bool, float64]{
			Map: func(line mapreduce.Record, emit func(bool, float64)) error {
				emit(true, float64(len(line.Bytes)))
				return nil
			},
			Combine: func(mean, value float64) float64 { return (mean + value) / 2 },
		},
		"^the answer depends on how the work is shared out": counting{
			NewMapper: func(_ *mapreduce.Task, emit func(string, int)) (func(mapreduce.Record) error, error) {
				number := 0
				return func(line mapreduce.Record) error { number++; emit(string(line.Bytes), number); return nil }, nil
			},
		},
	} {
		if _, err := mapreducetest.Check(program, path); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCloseHooksRunAfterAPanic(t *testing.T) {
	var open atomic.Int64
	_, err := mapreducetest.Check(counting{
		Input: mapreduce.Range(0, 10),
		NewMapper: func(task *mapreduce.Task, _ func(string, int)) (func(mapreduce.Record) error, error) {
			open.Add(1)
			task.OnClose(func() error { open.Add(-1); return nil })
			task.OnClose(func() error { panic("second") })
			return func(mapreduce.Record) error { panic("first") }, nil
		},
	})
	if open.Load() != 0 || err == nil || !strings.HasSuffix(err.Error(), "first") {
		t.Errorf("%d mappers are open after the error %v", open.Load(), err)
	}
}
