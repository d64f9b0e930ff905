package source_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"flag"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	_ = flag.Set("rapid.checks", "60")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func write(t tester, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	_ = os.Remove(path) // ext4 would take a rewrite to the disk at once
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// inFolder moves the test to a new folder that holds the given files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		write(t, name, content)
	}
}

// listed returns the plan as another rank would get it.
func listed(t tester, options source.Options, arguments ...string) *source.Plan {
	t.Helper()
	plan, err := source.List(context.Background(), arguments, options, source.Text{}, list.Measure)
	must(t, err)
	var wire bytes.Buffer
	must(t, gob.NewEncoder(&wire).Encode(plan))
	received := new(source.Plan)
	must(t, gob.NewDecoder(&wire).Decode(received))
	return received
}

// result is all that a reader saw of a plan.
type result struct {
	names    []string // of the parts that start a file
	chunks   []string
	warnings []string
	advanced int64
	held     int64 // the most memory in use
}

func (r *result) Warn(_, message string)      { r.warnings = append(r.warnings, message) }
func (r *result) WarnOf(_, _, message string) { r.Warn("", message) }
func (r *result) Skip(source.Skip)            {}
func (r *result) Digested(int, uint64)        {}
func (r *result) Fetched(_, _ int64)          {}
func (r *result) Advance(bytes int64)         { r.advanced += bytes }
func (r *result) text() string                { return strings.Join(r.chunks, "") }

func readAll(plan *source.Plan, boundary chunk.Boundary) (*result, error) {
	seen := new(result)
	budget := memory.NewBudget(1 << 30)
	reader := source.NewReader(plan, source.Text{}, new(source.Cache), budget, seen)
	defer reader.Close()
	for split := range plan.Splits() {
		err := reader.Visit(plan.Pieces(split), func(part *source.Part) error {
			if part.First {
				seen.names = append(seen.names, part.Name)
			}
			part.Begin(source.Reading{Boundary: boundary})
			for text, err := range part.Chunks() {
				if err != nil {
					return err
				}
				seen.chunks = append(seen.chunks, string(text))
				seen.held = max(seen.held, budget.Used())
				_ = text[:len(text)+chunk.Slack]
				clear(text) // callers may overwrite a chunk
			}
			return nil
		})
		if err != nil {
			return seen, err
		}
	}
	return seen, nil
}

func mustRead(t tester, plan *source.Plan, boundary chunk.Boundary) *result {
	t.Helper()
	seen, err := readAll(plan, boundary)
	must(t, err)
	return seen
}

func wantError(t tester, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got the error %v, want one with %q", err, phrase)
		}
	}
}

var errLeft = errors.New("the loop was left")

// partsOf yields the parts of a split, or an error.
func partsOf(plan *source.Plan, split int, budget *memory.Budget) iter.Seq2[*source.Part, error] {
	return func(yield func(*source.Part, error) bool) {
		reader := source.NewReader(plan, source.Text{}, new(source.Cache), budget, nil)
		defer reader.Close()
		err := reader.Visit(plan.Pieces(split), func(part *source.Part) error {
			if !yield(part, nil) {
				return errLeft
			}
			return nil
		})
		if err != nil && !errors.Is(err, errLeft) {
			yield(nil, err)
		}
	}
}
