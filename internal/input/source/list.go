// Package source is the byte layer of input, which word jobs, table jobs and
// streaming jobs share.
//
// List cuts a job's files into splits, and returns them as a Plan (list.go,
// split.go, plan.go). A Reader opens the pieces of a split (reader.go), peels off
// compression and archives (content.go, tar.go, zip.go), and yields what is inside
// as parts. A Part gives chunks of valid UTF-8 (part.go), knows their lines
// (lines.go), and says how it holds its documents (format.go).
package source

import (
	"context"

	"github.com/rankfold/rankfold/internal/input/list"
)

// List finds the files that the arguments name and cuts them into splits.
func List(ctx context.Context, arguments []string, options Options) (*Plan, error) {
	return ListWith(ctx, arguments, options, list.Measure)
}

// ListWith is List with another way to measure the files that folders hold. If
// the listing succeeds, it has called measure exactly once.
func ListWith(ctx context.Context, arguments []string, options Options, measure list.Measurer) (*Plan, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	files, warnings, err := list.List(ctx, arguments, list.Options{
		Builtin: options.Builtin, HidesUnderscores: options.Raw, Repeats: options.Repeats, LeaveOut: options.LeaveOut, Measure: measure,
	})
	if err != nil {
		return nil, err
	}
	plan := &Plan{Options: options, Warnings: warnings, Listed: files}
	if options.SpoolFolder != "" {
		if err := plan.spoolStreams(); err != nil {
			return nil, err
		}
	}
	for _, file := range plan.Files() {
		if plan.Size += file.Size; file.Stream && file.Spool == "" && options.copies() > 1 {
			return nil, list.ReadOnlyOnce(file)
		}
	}
	if err := plan.split(ctx); err != nil {
		return nil, err
	}
	return plan, nil
}

func (p *Plan) spoolStreams() error {
	return p.Listed.Update(func(file *File) error {
		if !file.Stream {
			return nil
		}
		return spool(file, p.Options.SpoolFolder)
	})
}
