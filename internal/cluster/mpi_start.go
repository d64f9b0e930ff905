//go:build cgo

package cluster

import (
	"os"

	"golang.org/x/sys/unix"
)

// oneHostSettings spare Open MPI its search for network cards and other devices,
// which takes a quarter of a second.
var oneHostSettings = map[string]string{
	"OMPI_MCA_pml":       "ob1",
	"OMPI_MCA_btl":       "^tcp,ofi,openib,uct,usnic",
	"HWLOC_COMPONENTS":   "-linux:pci,-linux:io,-pci,-opencl,-gl",
	"HWLOC_PLUGINS_PATH": "/dev/null",
}

// startQuickly calls start, which starts MPI, and takes out what delays it can.
// The environment is as it was afterwards, since a job's commands inherit it.
func startQuickly(start func()) {
	if needsNoNetwork() {
		for name, value := range oneHostSettings {
			if _, chosen := os.LookupEnv(name); !chosen && os.Setenv(name, value) == nil {
				defer os.Unsetenv(name)
			}
		}
	}
	start()
	sendWithoutDelay()
}

// needsNoNetwork reports that every rank of an Open MPI job is on this host, and
// that the user has not chosen a transport that uses a card all the same.
func needsNoNetwork() bool {
	size, transport := os.Getenv("OMPI_COMM_WORLD_SIZE"), os.Getenv("OMPI_MCA_pml")
	return size != "" && size == os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE") &&
		(transport == "" || transport == "ob1") && os.Getenv("OMPI_MCA_mtl") == ""
}

// sendWithoutDelay switches Nagle's algorithm off on the socket to mpirun, where
// it would hold up MPI's stop for 40 ms. That socket is among the first that this
// process opens; for any other kind of file the call fails, to no effect.
func sendWithoutDelay() {
	const firstOwn, enough = 3, 64
	for descriptor := firstOwn; descriptor < enough; descriptor++ {
		_ = unix.SetsockoptInt(descriptor, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	}
}
