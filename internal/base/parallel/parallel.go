// Package parallel runs numbered items of work on a few goroutines, and turns a
// panic in one of them into an error, so that it ends the job with one message.
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// Each calls work for the items 0 to count-1, which start in order, on at most
// threads goroutines. It returns the first error, which cancels the rest.
func Each(ctx context.Context, threads, count int, work func(ctx context.Context, thread, item int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for thread := range min(threads, count) {
		group.Go(Guard(func() error {
			for item := int(next.Add(1) - 1); item < count; item = int(next.Add(1) - 1) {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if err := work(ctx, thread, item); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	return group.Wait()
}

// Stop is a panic that carries an ordinary error out of a function that cannot
// return one, such as a combiner.
type Stop struct{ Err error }

// Guard returns work with its panics turned into errors.
func Guard(work func() error) func() error {
	withStack := func(cause any) error {
		indented := strings.ReplaceAll(strings.TrimSpace(string(debug.Stack())), "\n", "\n  ")
		return fmt.Errorf("panic: %v\n  %s", cause, indented)
	}
	return func() error { return Try(work, withStack) }
}

// Try calls work, and turns a panic into an error as Recovered does.
func Try(work func() error, describe func(cause any) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Recovered(cause, describe)
		}
	}()
	return work()
}

// Recovered returns the error that a panic carries, or else what describe makes of it.
func Recovered(cause any, describe func(cause any) error) error {
	switch cause := cause.(type) {
	case Stop:
		return cause.Err
	case memory.Exhausted:
		return cause
	}
	return describe(cause)
}
