package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// MPIShim returns a library for LD_PRELOAD that checks a rank's use of MPI, and can
// damage a message; see testdata/mpi_shim.c. It skips where there is no MPI.
func MPIShim(t testing.TB) string {
	t.Helper()
	MPIRun(t)
	source := filepath.Join(Root(t), "internal", "harness", "testdata", "mpi_shim.c")
	library := filepath.Join(t.TempDir(), "mpi_shim.so")
	compiler := cmp.Or(os.Getenv("MPICC"), "mpicc")
	Command{Program: compiler, Args: []string{"-shared", "-fPIC", "-o", library, source}}.Output(t)
	return library
}
