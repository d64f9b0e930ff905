package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// Family is a kind of MPI. A program needs an mpirun of its own family.
type Family string

// The families. Intel MPI runs programs that were built for MPICH, and a program's
// file does not tell the two apart. Slurm's srun and Cray's PALS start any.
const (
	OpenMPI Family = "Open MPI"
	MPICH   Family = "MPICH"
	Intel   Family = "Intel MPI"
	PALS    Family = "Cray PALS"
	Slurm   Family = "Slurm"
	NoMPI   Family = "no MPI"
)

// MPIRun is an mpirun or srun.
type MPIRun struct {
	Path    string
	Family  Family // empty for one that is given only the standard's -n
	Version string

	pmi   string   // srun's --mpi
	flags []string // the user's own
}

var (
	versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)
	palsVersion   = regexp.MustCompile(`^mpi(exec|run) version \d`)
)

func identify(name string) (*MPIRun, error) {
	path, err := findExecutable(name)
	if err != nil {
		return nil, err
	}
	path = pastIntelScript(path)
	text := outputOf(path, "--version")
	mpirun := &MPIRun{Path: path, Version: versionNumber.FindString(text)}
	switch {
	case strings.Contains(text, "Open MPI"), strings.Contains(text, "OpenRTE"):
		mpirun.Family = OpenMPI
	case strings.Contains(text, "Intel(R) MPI"):
		mpirun.Family = Intel
	case strings.Contains(text, "HYDRA"): // also MVAPICH's
		mpirun.Family = MPICH
	case palsVersion.MatchString(text):
		mpirun.Family = PALS
	case strings.HasPrefix(text, "slurm"):
		mpirun.Family = Slurm
	}
	return mpirun, nil
}

// outputOf returns whatever a program answers.
func outputOf(path string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	answer, _ := exec.CommandContext(ctx, path, args...).CombinedOutput()
	return string(answer)
}

// findMPIRun returns the named mpirun, or else the first that fits the
// program, beginning with the MPI that it was linked to.
func findMPIRun(name string, program Program) (*MPIRun, error) {
	var candidates []string
	for _, folder := range program.libraryFolders {
		candidates = append(candidates, filepath.Join(folder, "..", "bin", "mpirun"))
	}
	candidates = append(candidates, "mpirun", "mpiexec", "mpirun.openmpi", "mpirun.mpich")
	if inSlurm() {
		candidates = append(candidates, "srun")
	}
	problem := errors.New("there is no mpirun on the path; load or install an MPI, or name its mpirun with --mpirun")
	if name != "" {
		candidates = []string{name}
		problem = fmt.Errorf("--mpirun %s: there is no such executable file; give its path, or load its MPI", name)
	}
	for _, candidate := range candidates {
		mpirun, err := identify(candidate)
		switch {
		case err != nil:
		case mpirun.Family == Slurm:
			mpirun.pmi = slurmPlugin(mpirun.Path, program.MPI)
			return mpirun, nil
		case mpirun.starts(program.MPI):
			return mpirun, nil
		default:
			problem = fmt.Errorf("%s was built for %s, but %s belongs to %s; "+
				"load %[2]s, name its mpirun with --mpirun, or run make again",
				program.Path, program.MPI, mpirun.Path, mpirun.Family)
		}
	}
	return nil, problem
}

// starts reports whether this mpirun may start a program that was built for an MPI.
func (m *MPIRun) starts(built Family) bool {
	switch built {
	case OpenMPI:
		return !m.isHydra()
	case MPICH:
		return m.Family != OpenMPI
	}
	return true
}

// isHydra reports whether this is MPICH's mpirun, or Intel's offspring of it.
func (m *MPIRun) isHydra() bool { return m != nil && (m.Family == MPICH || m.Family == Intel) }

// slurmPlugin names the protocol in which srun must speak to this MPI. Cray's
// systems have their own, as their default.
func slurmPlugin(srun string, mpi Family) string {
	wanted := map[Family]string{OpenMPI: "pmix", MPICH: "pmi2"}[mpi]
	hasDefault := os.Getenv("SLURM_MPI_TYPE") != "" || os.Getenv("CRAY_MPICH_DIR") != ""
	if hasDefault || !strings.Contains(outputOf(srun, "--mpi=list"), wanted) {
		return ""
	}
	return wanted
}

// pauseSignal returns the signal that suspends the ranks of this mpirun, which
// is nil for a lone rank. Only Open MPI's has one.
func (m *MPIRun) pauseSignal() syscall.Signal {
	switch {
	case m == nil:
		return syscall.SIGSTOP
	case m.Family == OpenMPI:
		return syscall.SIGTSTP
	}
	return 0
}
