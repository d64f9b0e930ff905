//go:build !cgo

package cluster

import (
	"errors"
	"time"
)

// Library names the MPI that this program was built with.
func Library() string { return "no MPI" }

func startMPI(time.Duration) (*Comm, error) {
	return nil, errors.New("this program was built without MPI, so it cannot be one of several ranks; " +
		"run it without mpirun to use this machine's cores, or put mpicc on the path and run make again")
}
