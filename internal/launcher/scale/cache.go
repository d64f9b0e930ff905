package scale

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/launcher/launch"
)

// The states of the page cache from which a run can start.
const (
	Warm = "warm"
	Cold = "cold"
)

// CacheCommand is the launcher's hidden command that calls SetCache on a host.
const CacheCommand = "set-page-cache"

// The values of these flags may name a path, but no input.
var otherFlags = append([]string{"--tmp", "--checkpoint", "--report", "--separator", "--html"}, launch.OutputFlags...)

// prepareCache empties the cache before every run, or fills it for each new input.
func (e *experiment) prepareCache(ctx context.Context, job launch.Job) error {
	paths, hosts := inputPaths(job.Args), job.Hosts
	if e.warmed != nil && slices.Equal(paths, e.warmed) {
		return nil
	}
	if e.Cache == Warm {
		e.warmed, hosts = paths, nil
		for _, facts := range e.hosts {
			hosts = append(hosts, facts.Host)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	answers, err := e.cluster.Ask(ctx, hosts, 0, append([]string{self, CacheCommand, e.Cache, folder}, paths...)...)
	if err != nil {
		return err
	}
	for _, answer := range answers {
		if answer.Err != nil {
			return fmt.Errorf("cannot make the page cache %s on %v: %w; the launcher must be at the same path on every host", e.Cache, answer.Host, answer.Err)
		}
		if strings.Contains(answer.Output, notEmptied) && !e.notCold {
			launch.Say("warning: the input stays in memory on %v, as on a tmpfs, so these runs are not cold", answer.Host)
			e.notCold = true
		}
	}
	return nil
}

// inputPaths returns the words that may name an input, also as NAME=PATH.
func inputPaths(args launch.Arguments) (paths []string) {
	for i, word := range args {
		name, value, _ := strings.Cut(word, "=")
		if slices.Contains(otherFlags, name) || i > 0 && slices.Contains(otherFlags, args[i-1]) {
			continue
		}
		for _, candidate := range []string{word, value} {
			if candidate != "" && !strings.HasPrefix(candidate, "-") {
				paths = append(paths, candidate)
			}
		}
	}
	return paths
}

const notEmptied = "not emptied"

// SetCache reads the inputs into this host's page cache, or drops them from it.
// It passes over what is no input or cannot be read: the job knows which matters.
func SetCache(ctx context.Context, state string, words []string, out io.Writer) error {
	stayed := false
	for _, word := range words {
		plan, err := input.List(ctx, []string{word}, input.Options{})
		if err != nil {
			continue
		}
		for _, listed := range plan.Files() {
			if info, err := os.Stat(listed.Path); err != nil || !info.Mode().IsRegular() || ctx.Err() != nil {
				continue
			}
			file, err := os.Open(listed.Path)
			if err != nil {
				continue
			}
			if state == Warm {
				_, _ = io.Copy(io.Discard, file)
			} else if !evict(file) {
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
