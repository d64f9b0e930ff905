// Package source is the byte layer of input. It knows files, compression, archives
// and encodings, and no format of records.
//
// List cuts a job's files into splits, and returns them as a Plan (list.go,
// split.go, plan.go). A Reader opens the pieces of a split (reader.go), peels off
// compression and archives (content.go, tar.go, zip.go), and yields what is inside
// as parts. A Part gives chunks of valid UTF-8 (part.go) and knows their lines (lines.go).
// badfiles.go finds and skips damaged files; inventory.go and digest.go tell a
// checkpoint which files have changed.
package source

import (
	"context"

	"github.com/rankfold/rankfold/internal/input/list"
)

// Formats is what the byte layer asks of the layer above.
type Formats interface {
	// IsBinary reports whether a file that starts so is wanted, though not as text.
	IsBinary(head []byte) bool
	// CanCut reports whether several threads can share a big file. The part has its
	// name and its head, and cannot be read.
	CanCut(part *Part, size, inputSize int64) bool
}

// Text is the Formats of a caller that reads only text, from any point on.
type Text struct{}

// IsBinary returns false.
func (Text) IsBinary([]byte) bool { return false }

// CanCut returns true.
func (Text) CanCut(*Part, int64, int64) bool { return true }

// List finds the files that the arguments name and cuts them into splits. If it
// succeeds, it has called measure exactly once, for the files that folders hold.
func List(ctx context.Context, arguments []string, options Options,
	formats Formats, measure list.Measurer,
) (*Plan, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	files, notes, err := list.List(ctx, arguments, list.Options{
		Builtin: options.Builtin, HidesUnderscores: options.Raw, Repeats: options.Repeats,
		KeepsCards: options.Raw || options.KeepsCards, TablesAreRecords: options.TablesAreRecords,
		LeaveOut: options.LeaveOut, Measure: measure,
	})
	if err != nil {
		return nil, err
	}
	plan := &Plan{Options: options, Warnings: notes.Warnings, Revised: notes.Revised, Listed: files}
	if options.SpoolFolder != "" {
		if err := plan.spoolStreams(); err != nil {
			return nil, err
		}
	}
	for _, file := range plan.Files() {
		plan.Size, plan.HasStreams = plan.Size+file.Size, plan.HasStreams || file.Stream
		if file.Stream && file.Spool == "" && options.copies() > 1 {
			return nil, list.ReadOnlyOnce(file)
		}
	}
	if !options.SkipBadFiles {
		if err := plan.findBadFiles(ctx); err != nil {
			return nil, err
		}
	}
	if err := plan.split(ctx, formats); err != nil {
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
