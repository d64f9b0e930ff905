// Package host shares a host's cores and memory among its ranks, and knows what a
// batch system and ulimit allow.
package host

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
)

const (
	threadMemory = 8 << 20 // the least that makes another thread worth having
	mostThreads  = 1 << 10
)

// Share is one rank's part of its host.
type Share struct {
	Index, Ranks int // the rank's number among those of its host, and their count
	Threads      int
	Memory       memory.Size
	Lowered      string // tells the user that a wish was past a ulimit, if so
}

// Divide returns this rank's share. Threads and limit are the user's wishes, or 0.
// Every rank must call it.
func Divide(ctx context.Context, comm *cluster.Comm, threads int, limit memory.Size) (s Share, err error) {
	cores, err := cluster.AllGatherValues(ctx, comm, allowedCores())
	if err != nil {
		return s, err
	}
	onSameCores := 0
	for rank, host := range comm.Hosts() {
		if host != comm.Hosts()[comm.Rank()] {
			continue
		}
		if rank == comm.Rank() {
			s.Index = s.Ranks
		}
		if cores[rank] == cores[comm.Rank()] {
			onSameCores++
		}
		s.Ranks++
	}
	s.Memory = cmp.Or(limit, memory.Size(min(memory.OfHost(), batchMemory())/2/int64(s.Ranks)))
	s.Threads = cmp.Or(threads, runtime.GOMAXPROCS(0)/onSameCores)
	s.fitThreadsToMemory()
	threadsLimit, err := s.fit(readLimits(int64(s.Ranks) * tasksFor(s.Threads)))
	s.fitThreadsToMemory()
	switch {
	case s.Memory < limit:
		s.Lowered = fmt.Sprintf("ulimit -v has no room for --memory %v; using --memory %v --threads %d",
			limit, s.Memory, s.Threads)
	case threads > 0 && threadsLimit != "":
		s.Lowered = fmt.Sprintf("ulimit %s has no room for --threads %d; using %d", threadsLimit, threads, s.Threads)
	}
	return s, err
}

func (s *Share) fitThreadsToMemory() {
	s.Threads = max(1, min(s.Threads, mostThreads, int(s.Memory/threadMemory)+1))
}

// ballast is never touched, so it takes no memory. It keeps Go's collector, whose
// write barriers slow the hot loops, from running for every few megabytes.
var ballast []byte

// TuneRuntime fits Go's runtime to the share, for a rank that is a whole process.
func (s Share) TuneRuntime() {
	// Two more, so that MPI's poller and the readers never wait for a turn.
	runtime.GOMAXPROCS(s.Threads + 2)
	// The ballast makes a collection due, which would be a tenth of a small job's time.
	percent := debug.SetGCPercent(-1)
	if os.Getenv("GOGC") == "" && s.Memory < 1<<30 {
		percent = 50
	}
	time.AfterFunc(20*time.Millisecond, func() { debug.SetGCPercent(percent) })
	ballast = make([]byte, min(s.Memory/32, 32<<20))
	runtime.KeepAlive(ballast)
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

// BatchJobID returns what Slurm, PBS or LSF calls this job, or "".
func BatchJobID() string {
	return cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("PBS_JOBID"), os.Getenv("LSB_JOBID"))
}
