// Package openmpi has the settings, as NAME=VALUE, that make Open MPI start a
// quarter of a second sooner. It links no MPI, so the launcher can use it too.
package openmpi

import (
	"os"
	"slices"
	"strings"
)

// NoDeviceSearch keeps mpirun and each rank from listing the host's devices.
var NoDeviceSearch = []string{"HWLOC_COMPONENTS=-linux:pci,-linux:io,-pci,-opencl,-gl", "HWLOC_PLUGINS_PATH=/dev/null"}

var noNetworkSearch = []string{"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=^tcp,ofi,openib,uct,usnic"}

// OneHostSettings are for ranks that share a host, and so talk through memory.
// It leaves out those that the user has made, and all of them if the user has
// chosen a transport that needs a network card.
func OneHostSettings() []string {
	if pml := os.Getenv("OMPI_MCA_pml"); pml != "" && pml != "ob1" || os.Getenv("OMPI_MCA_mtl") != "" {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(NoDeviceSearch, noNetworkSearch), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return os.Getenv(name) != ""
	})
}
