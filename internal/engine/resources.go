package engine

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// The shares of --memory, in percent. The rest is for collectors that take their
// guaranteed minimum, for merging, and for the Go heap.
const (
	storePercent = 45
	workPercent  = 40
)

// threadMemory is the least of --memory that makes another thread worth having.
const threadMemory = 8 << 20

// placement is where this rank stands among those of its host.
type placement struct {
	index, ranks int
	leaders      []int // each rank's host, named by its lowest rank
}

// shareHost settles the threads and memory of this rank.
func (j *Job) shareHost() error {
	cores, err := cluster.AllGatherValues(j.ctx, j.comm, allowedCores())
	if err != nil {
		return err
	}
	rank, sharing := j.comm.Rank(), 0
	j.place.leaders = j.comm.Leaders()
	for other, leader := range j.place.leaders {
		if leader != j.place.leaders[rank] {
			continue
		}
		if other == rank {
			j.place.index = j.place.ranks
		}
		if j.place.ranks++; cores[other] == cores[rank] {
			sharing++
		}
	}
	o := &j.options
	o.Memory = cmp.Or(o.Memory, memory.Size(min(memory.OfHost(), batchMemory())/2/int64(j.place.ranks)))
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0)/sharing)
	o.Threads = max(1, min(o.Threads, mostRanges, int(o.Memory/threadMemory)+1))
	if o.OwnsProcess {
		tuneRuntime(o.Threads, o.Memory)
	}
	j.memory = memory.NewBudget(int64(o.Memory) / 100 * workPercent)
	j.store = sortpartition.NewStore(int64(o.Memory)/100*storePercent, j.createSpillFile)
	j.locate(j.Log().Debug()).Msgf("threads: %d, memory: %v", o.Threads, o.Memory)
	return nil
}

// ballast is never touched, so it takes no memory. It keeps Go's collector, whose
// write barriers slow the hot loops, from running for every few megabytes.
var ballast []byte

func tuneRuntime(threads int, limit memory.Size) {
	// Two more, so that MPI's poller and the readers never wait for a turn.
	runtime.GOMAXPROCS(threads + 2)
	ballast = make([]byte, min(limit/32, 32<<20))
	runtime.KeepAlive(ballast)
	if os.Getenv("GOGC") == "" && limit < 1<<30 {
		debug.SetGCPercent(50)
	}
}

// batchMemory returns what Slurm grants on this node, which it does not always
// enforce through a cgroup.
func batchMemory() int64 {
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(os.Getenv(name), 10, 64)
		return max(n, 0)
	}
	megabytes := cmp.Or(number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU")*number("SLURM_CPUS_ON_NODE"))
	return cmp.Or(megabytes<<20, math.MaxInt64)
}

func (j *Job) createSpillFile() (sortpartition.SpillFile, error) {
	if folder := j.Tmp(); j.place.index == 0 && !j.spilled.Swap(true) && runs.InMemory(folder) {
		j.locate(j.Log().Warn()).Msgf("the spill folder %s is memory (tmpfs), "+
			"so spills use up the host's memory; name a folder on a disk with --tmp", folder)
	}
	if j.options.CreateSpillFile != nil {
		return j.options.CreateSpillFile(j.Tmp())
	}
	return runs.CreateSpillFile(j.Tmp())
}

// NewSpillFile returns a temporary file for a task's own use. What is written to
// it counts as spilled.
func (j *Job) NewSpillFile() (sortpartition.SpillFile, error) {
	file, err := j.createSpillFile()
	if err != nil {
		return nil, err
	}
	return countedFile{file, &j.account.spilledBytes}, nil
}

type countedFile struct {
	sortpartition.SpillFile
	written *atomic.Int64
}

func (f countedFile) WriteAt(data []byte, offset int64) (int, error) {
	f.written.Add(int64(len(data)))
	return f.SpillFile.WriteAt(data, offset)
}

// checkTmp fails now for a --tmp that would fail at the first spill.
func (j *Job) checkTmp() error {
	if j.options.Tmp == "" {
		return nil
	}
	return checkFolder("--tmp", j.options.Tmp)
}

func checkFolder(flag, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%w; %s needs a folder that exists", fault.File("use the folder", path, err), flag)
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder; %s needs a folder that exists", path, flag)
	}
	return nil
}
