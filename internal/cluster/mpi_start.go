//go:build cgo

package cluster

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/cluster/openmpi"
)

// noBinding keeps MVAPICH, from version 2 on, from binding all of a rank's threads to one core.
var noBinding = []string{"MV2_ENABLE_AFFINITY=0", "MVP_ENABLE_AFFINITY=0"}

// initMPI starts MPI, with settings for what the user has not set. The environment
// is as it was afterwards, since a job's commands inherit it.
func initMPI() error {
	settings := noBinding
	if size := os.Getenv("OMPI_COMM_WORLD_SIZE"); size != "" && size == os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE") {
		settings = append(openmpi.OneHostSettings(), noBinding...)
	}
	for _, setting := range settings {
		if name, value, _ := strings.Cut(setting, "="); os.Getenv(name) == "" {
			_ = os.Setenv(name, value) // it only saves time
			defer os.Unsetenv(name)
		}
	}
	return initFunneled()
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
