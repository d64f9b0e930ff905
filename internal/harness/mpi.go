package harness

import (
	"cmp"
	gobuild "go/build"
	"os"
	"os/exec"
	"testing"

	"github.com/rankfold/rankfold/internal/cluster/openmpi"
)

const noMPI = "this build has no MPI"

// MPIRun returns the path of the mpirun that goes with the programs, or skips.
func MPIRun(t testing.TB) string {
	t.Helper()
	mpirun := findMPIRun()
	if mpirun == "" {
		t.Skip(noMPI)
	}
	return mpirun
}

func findMPIRun() string {
	if !gobuild.Default.CgoEnabled {
		return ""
	}
	mpirun, _ := exec.LookPath(cmp.Or(os.Getenv("MPIRUN"), "mpirun"))
	return mpirun
}

// mpiEnvironment lets any MPI run more ranks than cores, also as root. Each
// mpirun needs its own scratch: two that share one can remove each other's.
func mpiEnvironment(scratch string) []string {
	return append([]string{
		"OMPI_ALLOW_RUN_AS_ROOT=1",
		"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1",
		"OMPI_MCA_mpi_yield_when_idle=1",
		"OMPI_MCA_orte_tmpdir_base=" + scratch,
		"OMPI_MCA_odls_base_sigkill_timeout=0", // else each failed job takes two seconds more
		"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
		"PRTE_MCA_prte_tmpdir_base=" + scratch,
	}, openmpi.NoDeviceSearch...)
}
