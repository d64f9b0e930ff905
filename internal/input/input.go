// Package input reads a job's inputs as documents: files, the members of
// archives, and the records of JSON Lines, CSV and Parquet files.
//
// One rank calls List and shares the Plan. Every thread then reads splits of it
// through a Reader of its own. The packages below this one, from the disk upwards:
//
//	listing   finds the files that the arguments name
//	unpack    recognises and decompresses
//	charset   recognises text, and decodes it to UTF-8
//	chunk     cuts text at a boundary
//	source    puts those together: splits of files in, chunks out
//	jsonline  reads records of JSON
//	markup    strips HTML and XML
package input

import (
	"context"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
)

// The lower layers' types, so that most callers need only this package.
type (
	Options  = source.Options
	Plan     = source.Plan
	File     = source.File
	Observer = source.Observer
	Boundary = chunk.Boundary
)

// Slack is how many bytes after a chunk may be read, though not written.
const Slack = chunk.Slack

// The usual boundaries.
var (
	Whole = chunk.Whole
	Lines = chunk.Lines
)

// CutLine returns the first line of text without its end, and what follows it.
func CutLine(text []byte) (line, rest []byte) { return chunk.CutLine(text) }

// List finds the files that the arguments name and cuts them into splits.
func List(ctx context.Context, arguments []string, options Options) (*Plan, error) {
	return source.List(ctx, arguments, options)
}
