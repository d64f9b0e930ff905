package launch

import (
	"fmt"
	"strconv"
	"strings"
)

// Options say what to run and where.
type Options struct {
	Hostfile string
	Program  string
	MPIRun   string
	MPIFlags []string
	Tmp      string
}

// Cluster is a program with the hosts and the means to run it.
type Cluster struct {
	Hosts   Hosts // each with the ranks that it gets by default
	Program Program
	Tmp     string

	options Options
	starter *Starter
	warned  map[string]bool
}

// Find looks for the program, and takes the hosts from the hostfile or else
// the batch job. Without either there is only this machine.
func Find(options Options) (c *Cluster, err error) {
	c = &Cluster{options: options, Tmp: options.Tmp, warned: map[string]bool{}}
	if options.Hostfile != "" {
		c.Hosts, err = readHostfile(options.Hostfile)
	} else {
		c.Hosts, err = batchHosts()
	}
	if err != nil {
		return nil, err
	}
	if len(c.Hosts) == 0 {
		c.Hosts = Hosts{{Ranks: 1}}
	}
	c.Program, err = FindProgram(options.Program)
	return c, err
}

// Here returns the cluster that is only this machine, and so needs no starter.
func (c *Cluster) Here() *Cluster {
	return &Cluster{Hosts: Hosts{{Ranks: 1}}, Program: c.Program, Tmp: c.Tmp}
}

// Starter returns the mpirun or srun to use.
func (c *Cluster) Starter() (*Starter, error) {
	if c.starter == nil {
		starter, err := findStarter(c.options.MPIRun, c.Program)
		if err != nil {
			return nil, err
		}
		starter.flags = strings.Fields(strings.Join(c.options.MPIFlags, " "))
		c.starter = starter
	}
	return c.starter, nil
}

// starterFor returns nil for one rank on this machine, which needs no MPI.
func (c *Cluster) starterFor(hosts Hosts) (*Starter, error) {
	if hosts.Ranks() == 1 && hosts.areThisMachine() && c.options.MPIRun == "" && c.options.MPIFlags == nil {
		return nil, nil
	}
	return c.Starter()
}

// line returns the command line that runs any command on hosts.
func (c *Cluster) line(hosts Hosts, command []string) ([]string, error) {
	starter, err := c.starterFor(hosts)
	if starter == nil {
		return command, err
	}
	line := starter.line(hosts, command)
	if starter.Family == OpenMPI && c.Program.Rankfold && hosts.areThisMachine() && c.options.MPIFlags == nil {
		line = withQuickStart(line)
	}
	return line, nil
}

// Job is one run of the program.
type Job struct {
	Hosts   Hosts
	Threads int // for each rank; 0: its share of the host's cores
	Args    Arguments
}

// Command returns the command line that runs the job.
func (c *Cluster) Command(job Job) ([]string, error) {
	if c.Program.MPI == NoMPI && job.Hosts.Ranks() > 1 {
		return nil, fmt.Errorf("%s was built without MPI, so it runs only as one rank, on all of a machine's cores; "+
			"put mpicc on the path and run make again", c.Program.Path)
	}
	args := job.Args
	if job.Threads == 0 && c.Program.Rankfold && !args.Has("--threads") {
		job.Threads = job.Hosts.threads()
	}
	if job.Threads > 0 {
		args = args.Set(strconv.Itoa(job.Threads), "--threads")
	}
	if c.Tmp != "" && !args.Has("--tmp") {
		args = args.with("--tmp", c.Tmp)
	}
	return c.line(job.Hosts, append([]string{c.Program.Path}, args...))
}
