package run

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
func (m *MPIRun) line(hosts Hosts, command []string) []string {
	line := []string{m.Path}
	// The user's flag of the same name takes the place of one of ours.
	add := func(words ...string) {
		name, _, _ := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
		isSame := func(flag string) bool { return strings.HasPrefix(strings.TrimLeft(flag, "-"), name) }
		if !slices.ContainsFunc(m.flags, isSame) {
			line = append(line, words...)
		}
	}
	ranks, named := strconv.Itoa(hosts.Ranks()), hosts[0].Name != ""
	switch m.Family {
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
	case Intel:
		line = append(line, "-n", ranks)
		if named {
			line = append(line, intelPlacement(hosts)...)
		}
	case PALS:
		line = append(line, "-n", ranks)
		if named {
			line = append(line, "--hosts", strings.Join(hosts.names(), ","), "--ppn", strconv.Itoa(hosts[0].Ranks))
		}
		add("--cpu-bind", "none")
		add("--no-transfer") // a copy of the worker would not find worker-cuda beside it
	case Slurm:
		line = append(line, "--ntasks="+ranks)
		for _, flag := range m.slurmFlags(hosts) {
			add(flag)
		}
	default:
		line = append(line, "-n", ranks)
	}
	return slices.Concat(line, m.flags, hideFromMPIRun(command))
}

func (m *MPIRun) slurmFlags(hosts Hosts) []string {
	flags := []string{"--cpu-bind=none", "--kill-on-bad-exit", "--overlap"}
	if m.pmi != "" {
		flags = append(flags, "--mpi="+m.pmi)
	}
	if hosts[0].Name == "" {
		return flags
	}
	most := hosts.mostRanks()
	flags = append(flags, fmt.Sprint("--nodes=", len(hosts)), "--nodelist="+strings.Join(hosts.names(), ","),
		fmt.Sprint("--ntasks-per-node=", most))
	if threads := hosts.threads(); threads > 0 && threads*most <= hosts[0].Cores {
		return append(flags, fmt.Sprint("--cpus-per-task=", threads))
	}
	return flags
}

// mpirun and srun take these words for their own even after the program's name.
var mpirunWord = regexp.MustCompile(`^(:|--?(\w*mca|am|tune|bind-to|map-by|rank-by|runtime-options))$`)

// hideFromMPIRun hides such words inside one argument of a shell.
func hideFromMPIRun(command []string) []string {
	if slices.ContainsFunc(command, mpirunWord.MatchString) {
		return []string{"/bin/sh", "-c", "exec " + shell.Join(command...)}
	}
	return command
}

// withNoticesOnStderr keeps Hydra from writing its notice of a dead rank among
// the results. Only the ranks' output goes to standard output.
func (m *MPIRun) withNoticesOnStderr(line []string) []string {
	flags := slices.Index(line, m.Path) + 1
	return slices.Concat([]string{"/bin/sh", "-c", `exec "$@" 3>&1 >&2`, "sh"},
		line[:flags], []string{"-outfile-pattern", "/dev/fd/3"}, line[flags:])
}
