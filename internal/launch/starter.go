package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/shell"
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
	text := ask(path, "--version")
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

// ask returns whatever a program answers.
func ask(path string, args ...string) string {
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
	if os.Getenv("SLURM_MPI_TYPE")+os.Getenv("CRAY_MPICH_DIR") != "" || !strings.Contains(ask(srun, "--mpi=list"), wanted) {
		return ""
	}
	return wanted
}

// line returns the command line that runs command as ranks on hosts. Ranks are
// left unbound, since binding to a core would starve their threads.
func (s *Starter) line(hosts Hosts, command []string) []string {
	line := []string{s.Path}
	add := func(words ...string) {
		name, _, _ := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
		if !slices.ContainsFunc(s.flags, func(flag string) bool { return strings.HasPrefix(strings.TrimLeft(flag, "-"), name) }) {
			line = append(line, words...)
		}
	}
	ranks, named := strconv.Itoa(hosts.Ranks()), hosts[0].Name != ""
	switch s.Family {
	case OpenMPI:
		if line = append(line, "-np", ranks); named {
			line = append(line, "--host", hosts.list())
		}
		add("--bind-to", "none")
		add("--oversubscribe")
		if os.Geteuid() == 0 {
			add("--allow-run-as-root")
		}
	case MPICH: // binds only when told to
		if line = append(line, "-n", ranks); named {
			line = append(line, "-hosts", hosts.list())
		}
	case Slurm:
		line = append(line, "--ntasks="+ranks)
		for _, flag := range s.slurmFlags(hosts) {
			add(flag)
		}
	default:
		line = append(line, "-n", ranks)
	}
	return slices.Concat(line, s.flags, shield(command))
}

func (s *Starter) slurmFlags(hosts Hosts) []string {
	flags := []string{"--cpu-bind=none", "--kill-on-bad-exit", "--overlap"}
	if s.pmi != "" {
		flags = append(flags, "--mpi="+s.pmi)
	}
	if hosts[0].Name == "" {
		return flags
	}
	var names []string
	most := 0
	for _, host := range hosts {
		names, most = append(names, host.Name), max(most, host.Ranks)
	}
	flags = append(flags, fmt.Sprint("--nodes=", len(hosts)), "--nodelist="+strings.Join(names, ","), fmt.Sprint("--ntasks-per-node=", most))
	if threads := hosts.threads(); threads > 0 && threads*most <= hosts[0].Cores {
		return append(flags, fmt.Sprint("--cpus-per-task=", threads))
	}
	return flags
}

// Starters take these words for their own even after the program's name.
var starterWord = regexp.MustCompile(`^(:|--?(\w*mca|am|tune|bind-to|map-by|rank-by|runtime-options))$`)

// shield hides such words inside one argument of a shell.
func shield(command []string) []string {
	if slices.ContainsFunc(command, starterWord.MatchString) {
		return []string{"/bin/sh", "-c", "exec " + shell.Join(command...)}
	}
	return command
}

// withOwnWordsOnStderr keeps MPICH's mpirun from writing its notice of a dead
// rank among the results. Only the ranks' output goes to standard output.
func withOwnWordsOnStderr(line []string) []string {
	return append([]string{"/bin/sh", "-c", `exec "$0" -outfile-pattern /dev/fd/3 "$@" 3>&1 >&2`}, line...)
}
