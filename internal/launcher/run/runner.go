package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster/openmpi"
)

// Options say what to run and where.
type Options struct {
	Hostfile string
	Program  string
	MPIRun   string
	MPIFlags []string
	Tmp      string

	MemoryPerNode memory.Size // what the batch job may use on each host; 0: not known
}

// Runner is a program with the hosts and the means to run it.
type Runner struct {
	Hosts   Hosts // each with the ranks that it gets by default
	Program Program
	Tmp     string

	options Options
	mpirun  *MPIRun
	warned  map[string]bool
}

// Find looks for the program, and takes the hosts from the hostfile or else
// the batch job. Without either there is only this machine.
func Find(options Options) (r *Runner, err error) {
	r = &Runner{options: options, Tmp: options.Tmp, warned: map[string]bool{}}
	if options.Hostfile != "" {
		r.Hosts, err = readHostfile(options.Hostfile)
	} else {
		r.Hosts, err = batchHosts()
	}
	if err != nil {
		return nil, err
	}
	if len(r.Hosts) == 0 {
		r.Hosts = Hosts{{Ranks: 1}}
	}
	r.Program, err = FindProgram(options.Program)
	return r, err
}

// Here returns a Runner for this machine alone, which needs no mpirun.
func (r *Runner) Here() *Runner {
	return &Runner{Hosts: Hosts{{Ranks: 1}}, Program: r.Program, Tmp: r.Tmp}
}

// MPIRun returns the mpirun or srun to use.
func (r *Runner) MPIRun() (*MPIRun, error) {
	if r.mpirun == nil {
		mpirun, err := findMPIRun(r.options.MPIRun, r.Program)
		if err != nil {
			return nil, err
		}
		mpirun.flags = strings.Fields(strings.Join(r.options.MPIFlags, " "))
		r.mpirun = mpirun
	}
	return r.mpirun, nil
}

// mpirunFor returns nil for one rank on this machine, which needs no MPI.
func (r *Runner) mpirunFor(hosts Hosts) (*MPIRun, error) {
	if r.Program.MPI == NoMPI && hosts.Ranks() > 1 {
		return nil, fmt.Errorf("%s was built without MPI, so it runs only as one rank, on all of a machine's cores; "+
			"put mpicc on the path and run make again", r.Program.Path)
	}
	if hosts.Ranks() == 1 && hosts.areThisMachine() && r.options.MPIRun == "" && r.options.MPIFlags == nil {
		return nil, nil
	}
	return r.MPIRun()
}

// line returns the command line that runs any command on hosts.
func (r *Runner) line(hosts Hosts, command []string) ([]string, error) {
	mpirun, err := r.mpirunFor(hosts)
	if mpirun == nil {
		return command, err
	}
	var settings []string
	switch {
	case mpirun.Family == OpenMPI && r.Program.Rankfold && hosts.areThisMachine() && r.options.MPIFlags == nil:
		settings = openmpi.OneHostSettings()
	case mpirun.Family == Intel:
		settings = intelSettings()
	case mpirun.Family == PALS && !hosts.fillInOrder():
		return nil, fault.Usagef("%s starts the same number of ranks on each host; give --ranks-per-node", PALS)
	case mpirun.Family == "" && !hosts.areThisMachine() && !r.warned[mpirun.Path]:
		r.warned[mpirun.Path] = true
		Say("warning: %s is a starter that the launcher does not know, so it is not told the hosts, "+
			"and may put all ranks on one host or one core; give it the hosts and no binding with --mpi-flags, "+
			"or name another with --mpirun", mpirun.Path)
	}
	line := mpirun.line(hosts, command)
	if len(settings) > 0 {
		line = slices.Concat([]string{"env"}, settings, line)
	}
	return line, nil
}

// Job is one run of the program.
type Job struct {
	Hosts   Hosts
	Threads int // for each rank; 0: its share of the host's cores
	Args    Arguments
}

// CommandLine returns the command line that runs the job.
func (r *Runner) CommandLine(job Job) ([]string, error) {
	args := job.Args
	if job.Threads == 0 && r.Program.Rankfold && !args.Has("--threads") {
		job.Threads = job.Hosts.threads()
	}
	if job.Threads > 0 {
		args = args.Set(strconv.Itoa(job.Threads), "--threads")
	}
	if r.options.MemoryPerNode > 0 && r.Program.Rankfold && !args.Has("--memory") {
		// Half, as a rank takes of any grant that it can see for itself.
		share := r.options.MemoryPerNode / 2 / memory.Size(job.Hosts.mostRanks())
		args = args.with("--memory", share.String())
	}
	if r.Tmp != "" && !args.Has("--tmp") {
		args = args.with("--tmp", r.Tmp)
	}
	return r.line(job.Hosts, append([]string{r.Program.Path}, args...))
}
