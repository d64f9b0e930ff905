// Package input reads a job's inputs as documents: files, the members of
// archives, and the records of JSON Lines, CSV and Parquet files.
//
// One rank calls List and shares the Plan. Every thread then reads splits of it
// through a Reader of its own.
package input

import (
	"context"

	"github.com/rankfold/rankfold/internal/input/source"
)

// The byte layer's types, so that most callers need only this package.
type (
	Options  = source.Options
	Plan     = source.Plan
	File     = source.File
	Boundary = source.Boundary
	Observer = source.Observer
)

// Slack is how many bytes after a chunk may be read, though not written.
const Slack = source.Slack

// ErrNoInput is wrapped by the error of a listing that finds no file.
var ErrNoInput = source.ErrNoInput

// The usual boundaries.
var (
	Whole      = source.Whole
	Lines      = source.Lines
	Paragraphs = source.Paragraphs
)

// Between cuts between any two characters that canCut allows.
func Between(canCut func(before, after rune) bool) Boundary { return source.Between(canCut) }

// CutLine returns the first line of text without its end, and what follows it.
func CutLine(text []byte) (line, rest []byte) { return source.CutLine(text) }

// List finds the files that the arguments name and cuts them into splits.
func List(ctx context.Context, arguments []string, options Options) (*Plan, error) {
	return source.List(ctx, arguments, options)
}

// Join makes one plan of plans that were listed on different hosts.
func Join(plans []*Plan) *Plan { return source.Join(plans) }
