package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine/listing"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/report"
)

// smallList is the size of a list of inputs that fits whatever --memory is.
const smallList = 24 << 20

var errCannotResume = fault.Usagef("standard input and pipes cannot be read again, " +
	"so --checkpoint could not resume; save the input to a file first")

// List finds the input files that arguments name, and returns the same plan on
// every rank. It fills in those options that are the job's.
func (j *Job) List(arguments []string, options input.Options) (*input.Plan, error) {
	defer j.progress.enter(report.PhaseList)()
	if j.options.Checkpoint != "" && slices.Contains(arguments, "-") {
		return nil, errCannotResume
	}
	j.listings++
	options.LeaveOut, options.SplitSize = j.options.Checkpoint, int64(j.options.SplitSize)
	if options.Reference == "" {
		options.Copies, options.SkipBadFiles = j.options.Copies, j.options.SkipBadFiles
	}
	if !options.Raw && !options.SplitsAreSeen {
		threads, err := j.comm.Sum(j.ctx, int64(j.Threads()))
		if err != nil {
			return nil, err
		}
		options.Threads = int(threads[0])
	}
	plan, err := j.saver.list(arguments, options)
	if err != nil {
		return nil, err
	}
	plan.Listing = j.listings
	j.memory.Charge(plan.Memory())
	j.report.InputBytes += plan.Bytes()
	return plan, plan.Survey(j.ctx, j.inputRank())
}

func (j *Job) inputRank() input.Rank {
	return input.Rank{Comm: j.comm, Threads: j.Threads(), Budget: j.memory}
}

func (j *Job) checkListFits(plan *input.Plan) error {
	if size := memory.Size(plan.Memory()); size > j.MemoryLimit()/4+smallList {
		return fmt.Errorf("the list of %d input files takes %v on every rank; raise --memory to four times that, "+
			"or pack the files into a few tar archives", plan.FileCount(), size)
	}
	return nil
}

func (j *Job) lister() listing.Lister {
	return listing.Lister{Comm: j.comm, Log: j.Log(), Local: j.options.LocalInputs, Check: j.checkInputs}
}

func (j *Job) checkInputs(plan *input.Plan) error {
	if j.HasCheckpoint() && plan.HasStreams {
		return errCannotResume
	}
	return j.RefuseReplacing(plan)
}

// RefuseReplacing fails if one of the job's outputs would replace a file of the plan.
func (j *Job) RefuseReplacing(plan *input.Plan) error {
	return j.Output().RefuseInputs(func(yield func(string, uint64) bool) {
		for _, file := range plan.Files() {
			if !yield(file.Path, file.Inode) {
				return
			}
		}
	})
}

// RefuseReplacingFile is RefuseReplacing for a file that a flag names.
func (j *Job) RefuseReplacingFile(path string) error {
	return j.Output().RefuseInputs(maps.All(map[string]uint64{path: 0}))
}

// ReadForAll returns on every rank the text of a file that a flag names. Only rank 0 needs to see it.
func (j *Job) ReadForAll(flag, path string) (text []byte, err error) {
	if j.comm.Rank() == 0 {
		if text, err = source.ReadFile(path); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		if err = j.RefuseReplacingFile(path); err != nil {
			return nil, err
		}
	}
	return j.comm.Broadcast(j.ctx, text)
}
