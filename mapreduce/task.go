package mapreduce

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/engine"
)

// Task is the life of one mapper or reducer. It belongs to one goroutine.
type Task struct {
	job    *engine.Job
	engine *engine.Task
	hooks  []func() error
	kept   map[reflect.Type]any // nil in a reducer
}

// Context ends when the task should give up.
func (t *Task) Context() context.Context { return t.engine.Context() }

// Increment adds n to a counter. The totals over all ranks are in --report.
func (t *Task) Increment(counter string, n int64) { t.engine.Count(counter, n) }

// Warn notes a warning. The job logs the first on each topic, and how many more
// there were.
func (t *Task) Warn(topic, message string) { t.engine.Warn(topic, message) }

// OnClose adds a function to call after the task's last record, or its failure.
// It may still emit or write. As with defer, the last one added is called first.
func (t *Task) OnClose(hook func() error) { t.hooks = append(t.hooks, hook) }

// run calls work, and then the hooks whatever happens.
func (t *Task) run(work func() error) error {
	err := guarded(work)
	for len(t.hooks) > 0 {
		last := len(t.hooks) - 1
		hook := t.hooks[last]
		t.hooks = t.hooks[:last]
		hookErr := guarded(hook)
		err = cmp.Or(err, hookErr)
	}
	return err
}

// guarded turns a panic into an error.
func guarded(work func() error) error { return parallel.Try(work, placePanic) }

// placePanic describes a panic that is being recovered, in one line.
func placePanic(cause any) error {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	var places []string
	for more := true; more && len(places) < 3; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !isLibrary(frame.Function) {
			places = append(places, fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line))
		} else if len(places) > 0 {
			break
		}
	}
	return fmt.Errorf("panic at %s: %v", strings.Join(places, " from "), cause)
}

// isLibrary reports whether a function is Go's runtime or ours, and not a job's.
func isLibrary(function string) bool {
	function, ours := strings.CutPrefix(function, "github.com/rankfold/rankfold/")
	starts := func(prefix string) bool { return strings.HasPrefix(function, prefix) }
	if ours && slices.ContainsFunc([]string{"mapreduce.", "text.", "sortpartition.", "shuffle."}, starts) {
		return true
	}
	return starts("runtime.") || starts("internal/") && !starts("internal/jobs/")
}
