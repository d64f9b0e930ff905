package launch

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/launcher/shell"
)

// line returns the command line that runs command as ranks on hosts. Ranks are
// left unbound, since binding to a core would starve their threads.
func (s *Starter) line(hosts Hosts, command []string) []string {
	line := []string{s.Path}
	// The user's flag of the same name takes the place of one of ours.
	add := func(words ...string) {
		name, _, _ := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
		if !slices.ContainsFunc(s.flags, func(flag string) bool { return strings.HasPrefix(strings.TrimLeft(flag, "-"), name) }) {
			line = append(line, words...)
		}
	}
	ranks, named := strconv.Itoa(hosts.Ranks()), hosts[0].Name != ""
	switch s.Family {
	case OpenMPI:
		line = append(line, "-np", ranks)
		if named {
			line = append(line, "--host", hosts.list())
		}
		add("--bind-to", "none")
		add("--oversubscribe")
		if os.Geteuid() == 0 {
			add("--allow-run-as-root")
		}
	case MPICH: // binds only when told to
		line = append(line, "-n", ranks)
		if named {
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

// quickStart spares Open MPI its searches for devices and networks, in mpirun
// and again in each rank. Ranks on one host talk through shared memory.
var quickStart = []string{
	"HWLOC_COMPONENTS=-linux:pci,-linux:io,-pci",
	"HWLOC_PLUGINS_PATH=/dev/null",
	"OMPI_MCA_btl=self,vader",
}

// withQuickStart adds those settings, unless the user has chosen a transport or
// made one of them.
func withQuickStart(line []string) []string {
	for _, setting := range slices.Concat(quickStart, []string{"OMPI_MCA_pml", "OMPI_MCA_mtl"}) {
		if name, _, _ := strings.Cut(setting, "="); os.Getenv(name) != "" {
			return line
		}
	}
	return slices.Concat([]string{"env"}, quickStart, line)
}
