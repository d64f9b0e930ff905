// Package clean is --clean DIR/: it writes a corpus without some of its documents.
//
//	options.AddFlag(flags, "the repeats")             // in Command
//	err := options.Check(settings)                    // in its Prepare
//	copied, err := options.Open(job, plan)            // right after Job.List
//	err = copied.Write(cleanStage, dropped)           // before the job writes its result
//
// The folder appears together with the job's result. The last three calls do nothing
// without the flag.
//
// Each rank is given a stretch of the files (shares.go), and the ids of their dropped
// documents. A file that loses none is copied as it is stored. Of the others, text
// keeps the bytes of its remaining lines (lines.go), and Parquet its schema (parquet.go).
package clean

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/output"
)

const flag = "--clean"

// The counters of the report.
const (
	filesCounter   = "clean_files"
	droppedCounter = "clean_dropped"
)

// Options hold the flag.
type Options struct{ folder string }

// AddFlag declares --clean, which writes the corpus without what is named.
func (o *Options) AddFlag(flags *pflag.FlagSet, what string) {
	flags.Func("clean", "also write the corpus without "+what+" to the new folder `DIR`", func(path string) error {
		if path == "" {
			return errors.New("give the path of a folder; is a shell variable not set?")
		}
		o.folder = path
		return nil
	})
	cli.MarkOutput(flags, "clean")
}

// IsSet reports whether --clean was given.
func (o *Options) IsSet() bool { return o.folder != "" }

// Check refuses the flags and arguments that do not go with --clean.
func (o *Options) Check(settings *cli.Settings) error {
	if !o.IsSet() {
		return nil
	}
	if settings.Copies > 1 {
		return fault.Usagef("--clean writes each file once, so it does not go with --copies")
	}
	others := [][2]string{
		{"-o", settings.Output.Path}, {"--report", settings.Report},
		{"--checkpoint", settings.Checkpoint}, {"--profile", settings.Profile},
	}
	for _, other := range others {
		if path := other[1]; path != "" && (isWithin(path, o.folder) || isWithin(o.folder, path)) {
			return fault.Usagef("%s %s and --clean %s lie in one another; give each its own place", other[0], path, o.folder)
		}
	}
	for _, argument := range settings.Arguments {
		if info, err := os.Stat(argument); err == nil && info.IsDir() && isWithin(o.folder, argument) {
			return fault.Usagef("--clean %s would write into the input %s; name a folder outside it", o.folder, argument)
		}
	}
	return nil
}

// isWithin reports whether a path is a folder or lies below it. Neither need exist.
func isWithin(path, folder string) bool {
	path, pathErr := disk.Resolve(path)
	folder, folderErr := disk.Resolve(folder)
	below, err := filepath.Rel(folder, path)
	return errors.Join(pathErr, folderErr, err) == nil && filepath.IsLocal(below)
}

// Copy is the cleaned corpus of one run.
type Copy struct {
	job    *engine.Job
	plan   *input.Plan
	tree   *output.Tree
	shares []share
}

// Open refuses inputs that cannot be cleaned, and a folder that cannot be written.
// Every rank must call it. Without the flag it returns nil.
func (o *Options) Open(job *engine.Job, plan *input.Plan) (_ *Copy, err error) {
	if !o.IsSet() {
		return nil, nil
	}
	for _, file := range plan.Files() {
		if file.Stream {
			return nil, fault.Usagef("--clean copies files, and %s is a stream; save it to a file first", file.Name())
		}
	}
	c := &Copy{job: job, plan: plan}
	if c.tree, err = job.Output().OpenTree(job.Context(), flag, o.folder, c.names); err != nil {
		return nil, err
	}
	if err := job.RefuseReplacing(plan); err != nil {
		return nil, err
	}
	c.shares = divide(plan, job.Comm().Leaders(), c.tree.FolderOf)
	if err := c.checkNames(); err != nil {
		return nil, err
	}
	if err := c.checkFormats(); err != nil {
		return nil, err
	}
	return c, job.Comm().Barrier(job.Context())
}

// checkFormats looks at the start of each of this rank's files.
func (c *Copy) checkFormats() error {
	job := c.job
	return parallel.Each(job.Context(), job.Threads(), len(c.shares), func(_ context.Context, _, i int) error {
		if c.shares[i].rank != job.Comm().Rank() {
			return nil
		}
		budget := memory.ForThread(job.Memory(), job.Memory().Limit()/int64(job.Threads()))
		reader := input.NewReader(c.plan, input.Lines, budget, nil)
		defer reader.Close()
		for pieces := range c.shares[i].files(c.plan) {
			if err := reader.Original(pieces, refuseOtherFormats); err != nil {
				return err
			}
		}
		return nil
	})
}

// Write copies the corpus without the dropped documents. Each key of dropped starts
// with input.ID.Append of a document of the plan; the rest, the values and repeats do
// not matter. Any Order will do but CutBySplit and CutWithLeads, so a result that is
// in input order can be given, with Keep. A nil Copy does not use the dataset.
func (c *Copy) Write(stage engine.StageID, dropped *engine.Dataset) error {
	if c == nil {
		return nil
	}
	parcels := make([]engine.Parcel, len(c.shares))
	for i, share := range c.shares {
		first := input.ID{File: c.plan.OrderOf(c.plan.FirstFile(share.first))}
		parcels[i] = engine.Parcel{Start: first.Append(nil), Rank: share.rank}
	}
	return dropped.EachParcel(stage, parcels, func(t *engine.Task, in *engine.Records) error {
		return c.copyShare(t, c.shares[in.Index()], newDrops(in))
	})
}
