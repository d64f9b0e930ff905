package scale

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/launcher/run"
)

// The states of the page cache from which a run can start.
const (
	warm = "warm"
	cold = "cold"
)

// cacheCommand is the launcher's hidden command that calls setCache on a host.
const cacheCommand = "set-page-cache"

// prepareCache empties the cache before every run, or fills it for each new input.
func (e *experiment) prepareCache(ctx context.Context, job run.Job) error {
	paths, hosts := job.Args.Inputs(), job.Hosts
	if e.warmed != nil && slices.Equal(paths, e.warmed) {
		return nil
	}
	if e.Cache == warm {
		e.warmed, hosts = paths, e.used
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	answers, err := e.runner.Ask(ctx, hosts, 0, append([]string{self, cacheCommand, e.Cache, folder}, paths...)...)
	if err != nil {
		return err
	}
	for _, answer := range answers {
		if answer.Err != nil {
			return fmt.Errorf("cannot make the page cache %s on %v: %w; "+
				"the launcher must be at the same path on every host", e.Cache, answer.Host, answer.Err)
		}
		if strings.Contains(answer.Output, notEmptied) && !e.notCold {
			run.Say("warning: the input stays in memory on %v, as on a tmpfs, so these runs are not cold", answer.Host)
			e.notCold = true
		}
	}
	return nil
}

const notEmptied = "not emptied"

// setCache reads the inputs into this host's page cache, or drops them from it.
// It passes over what is no input or cannot be read: the job knows which matters.
func setCache(ctx context.Context, state string, words []string, out io.Writer) error {
	stayed := false
	for _, word := range words {
		files, _, err := list.List(ctx, []string{word}, list.Options{Measure: list.Measure})
		if err != nil {
			continue
		}
		for _, listed := range files.From(0) {
			if info, err := os.Stat(listed.Path); err != nil || !info.Mode().IsRegular() || ctx.Err() != nil {
				continue
			}
			file, err := os.Open(listed.Path)
			if err != nil {
				continue
			}
			if state == warm {
				_, _ = io.Copy(io.Discard, file)
			} else if !disk.Evict(file) {
				stayed = true
			}
			file.Close()
		}
	}
	if stayed {
		fmt.Fprintln(out, notEmptied)
	}
	return context.Cause(ctx)
}
