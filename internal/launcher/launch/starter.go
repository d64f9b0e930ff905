package launch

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

// Family is a kind of MPI. Programs and starters of one family work together.
type Family string

// The families. Slurm's srun starts programs of either MPI.
const (
	OpenMPI Family = "Open MPI"
	MPICH   Family = "MPICH"
	Slurm   Family = "Slurm"
	NoMPI   Family = "no MPI"
)

// Starter is an mpirun or srun.
type Starter struct {
	Path    string
	Family  Family // empty for one that is given only the standard's -n
	Version string

	pmi   string   // srun's --mpi
	flags []string // the user's own
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

func identify(name string) (*Starter, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	text := outputOf(path, "--version")
	starter := &Starter{Path: path, Version: versionNumber.FindString(text)}
	switch {
	case strings.Contains(text, "Open MPI"), strings.Contains(text, "OpenRTE"):
		starter.Family = OpenMPI
	case strings.Contains(text, "HYDRA"), strings.Contains(text, "Intel(R) MPI"):
		starter.Family = MPICH
	case strings.HasPrefix(text, "slurm"):
		starter.Family = Slurm
	}
	return starter, nil
}

// outputOf returns whatever a program answers.
func outputOf(path string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	answer, _ := exec.CommandContext(ctx, path, args...).CombinedOutput()
	return string(answer)
}

// findStarter returns the named starter, or else the first that fits the
// program, beginning with the MPI that it was linked to.
func findStarter(name string, program Program) (*Starter, error) {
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
		candidates, problem = []string{name}, fmt.Errorf("--mpirun %s: there is no such executable file", name)
	}
	for _, candidate := range candidates {
		starter, err := identify(candidate)
		switch {
		case err != nil:
		case starter.Family == Slurm:
			starter.pmi = slurmPlugin(starter.Path, program.MPI)
			return starter, nil
		case starter.Family == "" || program.MPI == "" || program.MPI == NoMPI || starter.Family == program.MPI:
			return starter, nil
		default:
			problem = fmt.Errorf("%s was built for %s, but %s belongs to %s; load %[2]s, name its mpirun with --mpirun, or run make again",
				program.Path, program.MPI, starter.Path, starter.Family)
		}
	}
	return nil, problem
}

// slurmPlugin names the protocol in which srun must speak to this MPI. Cray's
// systems have their own, as their default.
func slurmPlugin(srun string, mpi Family) string {
	wanted := map[Family]string{OpenMPI: "pmix", MPICH: "pmi2"}[mpi]
	if os.Getenv("SLURM_MPI_TYPE")+os.Getenv("CRAY_MPICH_DIR") != "" || !strings.Contains(outputOf(srun, "--mpi=list"), wanted) {
		return ""
	}
	return wanted
}

// pauseSignal returns the signal that suspends the ranks of this starter, which
// is nil for a lone rank. MPICH's mpirun and srun have none.
func (s *Starter) pauseSignal() syscall.Signal {
	switch {
	case s == nil:
		return syscall.SIGSTOP
	case s.Family == OpenMPI:
		return syscall.SIGTSTP
	}
	return 0
}
