package listing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
)

const (
	// probes is how many files, spread over the list, show whether hosts share them.
	probes          = 32
	probedArguments = 256
	// comparedBytes is shared among the files that a host has copies of.
	comparedBytes = 256 << 20
	leastCompared = 16 << 10
)

// CompareHosts fails if a host has other files than rank 0 at the plan's paths.
// Copies will do. Every rank must call it.
func (l Lister) CompareHosts(ctx context.Context, plan *input.Plan) error {
	leaders := l.Comm.Leaders()
	if l.Local || slices.Max(leaders) == 0 {
		return nil
	}
	rank := l.Comm.Rank()
	began := time.Now()
	hasOwn, err := cluster.AllGatherValues(ctx, l.Comm, rank != 0 && rank == leaders[rank] && !seesListedFiles(plan))
	if err != nil || !slices.Contains(hasOwn, true) {
		return err
	}
	var own []uint64
	if rank == 0 || hasOwn[rank] {
		if own, err = sampleAll(ctx, plan); err != nil {
			return err
		}
	}
	listed, err := cluster.BroadcastValue(ctx, l.Comm, own)
	if err != nil {
		return err
	}
	for i := range own {
		if own[i] != listed[i] && listed[i] != 0 {
			return l.differs(plan.File(i).Path, own[i] == 0)
		}
	}
	if hasOwn[leaders[rank]] {
		plan.Copied = began.UnixNano()
	}
	return l.Comm.Barrier(ctx)
}

func (l Lister) differs(path string, isMissing bool) error {
	here, first := l.Comm.Hosts()[l.Comm.Rank()], l.Comm.Hosts()[0]
	problem := fmt.Sprintf("%s on %s differs from the file of that name on %s", path, here, first)
	if isMissing {
		problem = fmt.Sprintf("%s is on %s, but is not on this host or cannot be read here", path, first)
	}
	return fmt.Errorf("%s; every host must see the same files, or if each has its own shard, use --local-inputs", problem)
}

// seesListedFiles looks at the first file of each argument, and at some more.
func seesListedFiles(plan *input.Plan) bool {
	step, argument := plan.FileCount()/probes+1, -1
	for i, file := range plan.Files() {
		isProbe := i%step == 0 || file.Argument != argument && file.Argument < probedArguments
		argument = file.Argument
		if isProbe && !file.Stream && !file.Builtin && !list.IsAsListed(file) {
			return false
		}
	}
	return true
}

func sampleAll(ctx context.Context, plan *input.Plan) ([]uint64, error) {
	samples := make([]uint64, plan.FileCount())
	return samples, list.InParallel(ctx, len(samples), func(i int) error {
		if file := plan.File(i); !file.Stream && !file.Builtin {
			samples[i] = source.Sample(file, max(comparedBytes/int64(len(samples)), leastCompared))
		}
		return nil
	})
}
