package engine

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/source"
)

func (n noCheckpoint) list(arguments []string, options input.Options) (*input.Plan, error) {
	return n.job.listAndShare(arguments, options, nil, func(*input.Plan) error { return nil })
}

func (c withCheckpoint) list(arguments []string, options input.Options) (plan *input.Plan, err error) {
	j := c.job
	j.otherArguments = slices.DeleteFunc(j.otherArguments, func(a string) bool { return slices.Contains(arguments, a) })
	if c.Format() == 1 {
		plan, err = c.listAsReleased(arguments, options)
	}
	if plan == nil && err == nil {
		plan, err = c.listAsSaved(arguments, options)
	}
	if err != nil {
		return nil, err
	}
	j.listed = hashOf(j.listed, plan.Stamp())
	return plan, nil
}

// listAsSaved cuts the files as the run that saved the checkpoint did, and numbers them so.
func (c withCheckpoint) listAsSaved(arguments []string, options input.Options) (*input.Plan, error) {
	j := c.job
	var sizes []input.Sizes
	if err := c.ListNote(j.listings, &sizes); err != nil {
		return nil, err
	}
	if options.Threads == 0 { // a fresh run's splits are part of the answer
		sizes = nil
	}
	return j.listAndShare(arguments, options, sizes, c.compareWithInventory)
}

// listAsReleased lists for a checkpoint of format 1. It returns no plan if that had
// to be given up for a new one.
func (c withCheckpoint) listAsReleased(arguments []string, options input.Options) (*input.Plan, error) {
	j := c.job
	options.Threads = 0
	plan, err := j.listAndShare(arguments, options, nil, func(*input.Plan) error { return nil })
	if err != nil {
		return nil, err
	}
	revised, err := plan.FirstRevised(j.ctx, j.inputRank())
	if err != nil {
		return nil, err
	}
	if revised == "" {
		return plan, c.Confirm(fmt.Sprintf("input files (list %d)", j.listings), plan.Fingerprint)
	}
	j.LogOnce().Warn().Msgf("the checkpoint is from an earlier release, which read %s in another way, "+
		"so its work is done again", revised)
	return nil, c.Restart()
}

// compareWithInventory, on rank 0, numbers the plan's files and says which have changed.
func (c withCheckpoint) compareWithInventory(plan *input.Plan) error {
	j := c.job
	var changes source.Changes
	c.ReadInventory(j.listings, func(inventory io.ReaderAt) { changes = plan.Number(inventory) })
	if changes.Removed.Count > 0 && changes.Same+changes.Changed.Count == 0 {
		return fmt.Errorf("the checkpoint in %s was saved by a run that differs in its input files: it read %s, "+
			"and none of today's; name the same files to resume, or remove the folder to start again",
			j.options.Checkpoint, changes.Removed)
	}
	if described := describeChanges(changes); described != "" && changes.Same+changes.Changed.Count > 0 {
		j.Log().Info().Msgf("the input differs from the checkpoint's (%s); only the work that this touches is done again",
			described)
	}
	return c.SaveList(j.listings, plan.Sizes, plan.WriteInventory)
}

func describeChanges(changes source.Changes) string {
	var parts []string
	for i, names := range []source.Names{changes.Changed, changes.Removed, changes.Added} {
		if names.Count > 0 {
			parts = append(parts, [...]string{"changed: ", "removed: ", "added: "}[i]+names.String())
		}
	}
	return strings.Join(parts, "; ")
}

// confirmArguments makes those that named no input part of the identity, before the first stage.
func (c withCheckpoint) confirmArguments() error {
	j := c.job
	if c.Format() == 1 || j.hasBegun {
		return nil
	}
	j.hasBegun = true
	return c.Confirm("arguments", func() string { return fmt.Sprintf("%q", j.otherArguments) })
}

// listAndShare returns the same plan on every rank, as rank 0 has settled it. The
// sizes, if any, are by lister.
func (j *Job) listAndShare(
	arguments []string, options input.Options, sizes []input.Sizes, settle func(*input.Plan) error,
) (*input.Plan, error) {
	lister := j.lister()
	lister.Sizes = sizes
	plan, err := lister.List(j.ctx, arguments, options)
	if err == nil {
		err = j.checkListFits(plan)
	}
	if err == nil && j.comm.Rank() == 0 {
		err = settle(plan)
	}
	if err != nil {
		return nil, err
	}
	if plan, err = cluster.BroadcastValue(j.ctx, j.comm, plan); err != nil {
		return nil, err
	}
	return plan, lister.CompareHosts(j.ctx, plan)
}
