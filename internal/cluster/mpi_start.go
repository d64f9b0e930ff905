//go:build cgo

package cluster

import (
	"os"
	"strings"

	mpi "github.com/sbromberger/gompi"
	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/cluster/openmpi"
)

// initMPI calls MPI_Init. The environment is as it was afterwards, since a job's
// commands inherit it.
func initMPI() {
	if size := os.Getenv("OMPI_COMM_WORLD_SIZE"); size != "" && size == os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE") {
		for _, setting := range openmpi.OneHostSettings() {
			name, value, _ := strings.Cut(setting, "=")
			_ = os.Setenv(name, value) // it only saves time
			defer os.Unsetenv(name)
		}
	}
	keepingSignals(func() { mpi.Start(false) })
}

// disableNagleOnAllSockets reaches the socket to mpirun, on which Nagle's
// algorithm holds up MPI_Finalize for 40 ms. MPI does not tell which descriptor
// that is, so this tries the first ones of the whole process. Any other TCP
// socket among them only sends sooner, and on other files the call fails.
func disableNagleOnAllSockets() {
	const afterStderr, enough = 3, 64
	for descriptor := afterStderr; descriptor < enough; descriptor++ {
		_ = unix.SetsockoptInt(descriptor, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	}
}
