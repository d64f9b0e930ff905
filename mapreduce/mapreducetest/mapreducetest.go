// Package mapreducetest runs a program in a test, on several ranks within the
// test's process. It needs no MPI launcher.
//
//	func TestWordCount(t *testing.T) {
//		got := mapreducetest.Run(t, job, mapreducetest.File(t, "b a b\n"))
//		if got != "a\t1\nb\t2\n" {
//			t.Error(got)
//		}
//	}
package mapreducetest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/mapreduce"
)

// Run is [Check], but fails the test in place of returning an error.
func Run(t testing.TB, program mapreduce.Program, args ...string) string {
	t.Helper()
	answer, err := Check(program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

// File saves text in a file that lasts as long as the test, and returns its path.
func File(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Check runs a program on the inputs that args name, and returns its result as
// TSV. It runs it many times: with each key's values combined in three orders,
// and then at 1 to 7 ranks, with small and large splits and memory budgets. It
// also checks that the cells are of their columns' types. The error is the
// program's own, or says what changed the answer.
//
// Args are inputs only. To test a flag of your own, set its variable.
func Check(program mapreduce.Program, args ...string) (string, error) {
	plain := setting{ranks: 1, threads: 1, memory: 1 << 30, fold: forwards}
	want, err := plain.run(program, args)
	if err != nil {
		return "", err
	}
	size := memory.Size(sizeOf(args))
	for _, s := range []setting{
		{ranks: 1, threads: 1, memory: 1 << 30, fold: backwards},
		{ranks: 1, threads: 1, memory: 1 << 30, fold: inPairs},
		{ranks: 1, threads: 4, memory: 1 << 30, splitSize: size/8 + 1},
		{ranks: 2, threads: 2, memory: 16 << 20, splitSize: size/3 + 1},
		{ranks: 3, threads: 1, memory: 1 << 20},
		{ranks: 7, threads: 1, memory: 1 << 20, splitSize: size/40 + 1},
	} {
		got, err := s.run(program, args)
		if err != nil {
			return "", fmt.Errorf("the program fails %v: %w", s, err)
		}
		if got != want {
			return "", fmt.Errorf("%s %v: %s", s.suspect(), s, firstDifference(got, want))
		}
	}
	typed := setting{ranks: 1, threads: 1, memory: 1 << 30, format: "parquet"}
	if _, err := typed.run(program, args); err != nil {
		return "", fmt.Errorf("the rows do not fit the job's Columns: %w", err)
	}
	return want, nil
}

type setting struct {
	ranks, threads    int
	memory, splitSize memory.Size
	fold              fold
	format            string
}

func (s setting) String() string {
	switch s.fold {
	case backwards:
		return "when a key's values are combined in reverse"
	case inPairs:
		return "when a key's values are combined in pairs"
	}
	return fmt.Sprintf("at %d ranks of %d threads and %v", s.ranks, s.threads, s.memory)
}

func (s setting) suspect() string {
	if s.fold != asTheyCome {
		return "the combiner changes the answer"
	}
	return "the answer depends on how the work is shared out, and changes"
}

func (s setting) run(program mapreduce.Program, args []string) (string, error) {
	var answer strings.Builder
	options := engine.Options{
		Threads: s.threads, Memory: s.memory, SplitSize: s.splitSize,
		Output: output.Options{Stdout: &answer, Format: s.format}, Log: zerolog.Nop(),
	}
	state, audit := cli.Program{Arguments: args}, &audit{order: s.fold}
	if s.fold != asTheyCome {
		state.Audit = audit
	}
	work := state.Work(func(d *cli.Driver) error { return program.Run((*mapreduce.Driver)(d)) })
	err := engine.RunInProcess(context.Background(), s.ranks, options, work)
	for _, check := range audit.checks {
		if broken := check.verify(); broken != nil { // it is the likely cause of any other error
			return "", broken
		}
	}
	return answer.String(), err
}

// sizeOf guesses the size of the input, so that splits can be cut to suit it.
func sizeOf(paths []string) (size int64) {
	for _, path := range paths {
		_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error { // the job reports what is wrong
			if err == nil && !info.IsDir() {
				size += info.Size()
			}
			return nil
		})
	}
	if size == 0 {
		return 1 << 20 // the program names its own input, or uses a pattern
	}
	return size
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	at := 0
	for at < min(len(gotLines), len(wantLines))-1 && gotLines[at] == wantLines[at] {
		at++
	}
	return fmt.Sprintf("line %d is %q, but was %q", at+1, gotLines[at], wantLines[at])
}
