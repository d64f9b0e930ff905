package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/report"
)

// Source is input that comes in numbered splits. A *source.Plan is one.
type Source interface {
	Splits() int
	// SplitBytes says how much work a split is; 0 if that is not known.
	SplitBytes(split int) int64
	// Home is -1, or for a plan that was listed on several hosts, what the plan says.
	Home(split int) int
	// Stream reports that only the rank that listed the split can read it.
	Stream(split int) bool
}

// Numbered is a source of that many splits, which any rank can map and which
// read no input.
type Numbered int

// Splits returns n.
func (n Numbered) Splits() int { return int(n) }

// SplitBytes returns 0.
func (Numbered) SplitBytes(int) int64 { return 0 }

// Home returns -1.
func (Numbered) Home(int) int { return -1 }

// Stream returns false.
func (Numbered) Stream(int) bool { return false }

// smallList is the size of a list of inputs that fits whatever --memory is.
const smallList = 24 << 20

// List finds the input files that arguments name, and returns the same plan on
// every rank. It fills in the options' Copies and SplitSize from the job's.
func (j *Job) List(arguments []string, options source.Options) (plan *source.Plan, err error) {
	defer j.account.enter(report.PhaseList)()
	options.Copies, options.SplitSize, options.LeaveOut = j.options.Copies, int64(j.options.SplitSize), j.options.Checkpoint
	if j.listers = []int{0}; j.options.LocalInputs {
		j.listers = slices.Compact(slices.Sorted(slices.Values(j.place.leaders)))
	}
	plan = &source.Plan{}
	if slices.Contains(j.listers, j.comm.Rank()) {
		if plan, err = j.listHere(arguments, options); err != nil {
			return nil, err
		}
	} else if !j.options.LocalInputs {
		if _, err := j.measureTogether(j.ctx, list.Files{}); err != nil {
			return nil, err
		}
	}
	if len(j.listers) > 1 {
		if plan, err = j.joinShards(plan); err != nil {
			return nil, err
		}
	}
	if size := memory.Size(plan.Memory()); size > j.options.Memory/4+smallList {
		return nil, fmt.Errorf("the list of %d input files takes %v on every rank; raise --memory to four times that, "+
			"or pack the files into a few tar archives", plan.FileCount(), size)
	}
	if j.listings++; j.comm.Rank() == 0 {
		for _, warning := range plan.Warnings {
			j.Log().Warn().Msg(warning)
		}
	}
	if err := j.DependsOn(fmt.Sprint("input files (list ", j.listings, ")"), plan.Fingerprint); err != nil {
		return nil, err
	}
	if plan, err = cluster.BroadcastValue(j.ctx, j.comm, plan); err != nil {
		return nil, err
	}
	j.memory.Charge(plan.Memory())
	j.account.listedBytes += plan.Bytes()
	return plan, nil
}

func (j *Job) listHere(arguments []string, options source.Options) (*source.Plan, error) {
	const cannotResume = "standard input and pipes cannot be read again, so --checkpoint could not resume; save the input to a file first"
	if j.saver != nil && slices.Contains(arguments, "-") {
		return nil, fault.Usagef(cannotResume)
	}
	measure := j.measureTogether
	if j.options.LocalInputs {
		measure = list.Measure
	}
	plan, err := source.ListWith(j.ctx, arguments, options, measure)
	if errors.Is(err, list.ErrNoInput) && len(j.listers) > 1 {
		return &source.Plan{Options: options}, nil // other hosts may have some
	}
	if err != nil {
		return nil, err
	}
	for _, file := range plan.Files() {
		if j.saver != nil && file.Stream {
			return nil, fault.Usagef(cannotResume)
		}
	}
	return plan, j.Output().RefuseInputs(func(yield func(string, uint64) bool) {
		for _, file := range plan.Files() {
			if !yield(file.Path, file.Inode) {
				return
			}
		}
	})
}

// joinShards returns, on rank 0, one plan of what each host listed.
func (j *Job) joinShards(own *source.Plan) (*source.Plan, error) {
	byRank, err := cluster.GatherValues(j.ctx, j.comm, own)
	if err != nil || j.comm.Rank() != 0 {
		return own, err
	}
	shards, firstWith, warned := []*source.Plan{}, map[string]int{}, false
	for _, rank := range j.listers {
		shards = append(shards, byRank[rank])
		look := appearance(byRank[rank])
		if first, seen := firstWith[look]; seen && !warned && byRank[rank].Bytes() > 0 {
			j.Log().Warn().Msgf("hosts %s and %s have inputs with the same names and sizes; if those are copies, "+
				"each is counted once for every host: drop --local-inputs", j.comm.Hosts()[first], j.comm.Hosts()[rank])
			warned = true
		}
		firstWith[look] = rank
	}
	joined := source.Join(shards)
	if joined.FileCount() == 0 {
		return nil, errors.New("no host has any input files; check the paths on each host")
	}
	return joined, nil
}

// appearance is the same for shards that look like copies of one another.
func appearance(shard *source.Plan) string {
	hash := xxh3.New()
	for _, file := range shard.Files() {
		_, _ = fmt.Fprintln(hash, file.Path, file.Size)
	}
	return string(hash.Sum(nil))
}
