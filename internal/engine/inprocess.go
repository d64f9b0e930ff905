package engine

import (
	"context"
	"sync"

	"github.com/rankfold/rankfold/internal/cluster"
)

// RunInProcess runs a job on that many ranks within this process, without MPI.
func RunInProcess(ctx context.Context, ranks int, options Options, work Work) error {
	outcomes := make([]error, ranks)
	var running sync.WaitGroup
	for rank, comm := range cluster.InProcess(ranks) {
		running.Go(func() { outcomes[rank] = Run(ctx, comm, options, work) })
	}
	running.Wait()
	return outcomes[0] // the ranks agree on it
}
