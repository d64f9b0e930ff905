// Package input reads a job's inputs: files, the members of archives, and the
// records in them. A job takes them as documents (reader.go) or as one table (table.go).
//
// One rank calls List and shares the Plan. Every thread then reads splits of it
// through a reader of its own. The packages below this one, from the disk upwards:
//
//	list     finds the files that the arguments name
//	unpack   recognises and decompresses
//	charset  recognises text, and decodes it to UTF-8
//	chunk    cuts text at a boundary
//	source   puts those together: splits of files in, chunks out
//	record   rows of cells, in batches
//	columnar makes those of the columns of Parquet and Arrow
//	format   what a format must do; formats.go lists them, a package each
package input

import (
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
)

// The lower layers' types, so that most callers need only this package.
type (
	File     = source.File
	Skip     = source.Skip
	Sizes    = source.Sizes
	Boundary = chunk.Boundary
	Tally    = format.Tally
)

// Observer hears what a reader meets. An *engine.Task is one.
type Observer interface {
	source.Observer
	// Tally returns that of a plan, which may be a new one for each split.
	Tally(plan int) *Tally
}

// Slack is how many bytes after a chunk may be read, though not written.
const Slack = chunk.Slack

// The usual boundaries.
var (
	Whole = chunk.Whole
	Lines = chunk.Lines
)

// CutLine returns the first line of text without its end, and what follows it.
func CutLine(text []byte) (line, rest []byte) { return chunk.CutLine(text) }

// Plan is the input of a job, cut into splits, and how it is read. It travels by
// gob, after which every rank calls Survey.
type Plan struct {
	source.Plan
	Options     Options
	NeedsSurvey bool
	Listing     int // tells the plans of one job apart

	origins  origins
	cache    source.Cache
	surveyed map[place]*file
}

// List returns a plan that one process can read at once.
func List(ctx context.Context, arguments []string, options Options) (*Plan, error) {
	plan, err := ListWith(ctx, arguments, options, list.Measure)
	if err != nil {
		return nil, err
	}
	return plan, plan.Survey(ctx, Rank{cluster.Alone(), runtime.GOMAXPROCS(0), memory.NewBudget(math.MaxInt64)})
}

// ListWith finds the files that the arguments name and cuts them into splits. If it
// succeeds, it has called measure exactly once, for the files that folders hold.
func ListWith(ctx context.Context, arguments []string, options Options, measure list.Measurer) (*Plan, error) {
	sniffer := options.documents()
	splits, err := source.List(ctx, arguments, options.ofBytes(), sniffer, measure)
	if err != nil {
		return nil, err
	}
	return &Plan{Plan: *splits, Options: options, NeedsSurvey: sniffer.needsSurvey.Load()}, nil
}

// WithAsWritten returns a plan of the same splits, with that value of Options.AsWritten.
func (p *Plan) WithAsWritten(isAsWritten bool) *Plan {
	if p.Options.AsWritten == isAsWritten {
		return p
	}
	other := &Plan{Plan: p.Plan, Options: p.Options, Listing: p.Listing, surveyed: p.surveyed}
	other.Options.AsWritten = isAsWritten
	return other
}

// Join makes one plan of plans that were listed on different hosts with the same
// options. A split's Home is the index of its plan.
func Join(plans []*Plan) *Plan {
	var shards []*source.Plan
	for _, plan := range plans {
		shards = append(shards, &plan.Plan)
	}
	options := plans[0].Options
	needsSurvey := slices.ContainsFunc(plans, func(plan *Plan) bool { return plan.NeedsSurvey })
	return &Plan{Plan: *source.Join(shards, options.ofBytes()), Options: options, NeedsSurvey: needsSurvey}
}
