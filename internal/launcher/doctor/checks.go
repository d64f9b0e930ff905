package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rankfold/rankfold/internal/launcher/run"
)

const littleSpillSpace = 1 << 30

// checkMPI reports whether the hosts can be asked at all.
func (c *checker) checkMPI(out io.Writer) bool {
	alone := c.runner.Hosts.Ranks() == 1 && c.runner.Hosts[0].Name == ""
	mpirun, err := c.runner.MPIRun()
	switch {
	case c.runner.Program.MPI == run.NoMPI:
		c.add(run.Host{}, finding{warning: alone,
			problem: "the program was built without MPI, so it runs on one machine only",
			cure:    "load or install an MPI, so that mpicc is on the path, and run make again"})
	case err != nil:
		problem, cure, _ := strings.Cut(err.Error(), "; ") // as every message is written
		c.add(run.Host{}, finding{problem: problem, cure: cure})
	default:
		fmt.Fprintf(out, "starter: %s (%s %s)\n", mpirun.Path, mpirun.Family, mpirun.Version)
	}
	return err == nil || alone && c.runner.Program.MPI == run.NoMPI
}

func (c *checker) checkHost(facts, here run.Answer) {
	if facts.Err != nil {
		c.add(facts.Host, unreachable(facts.Err))
		return
	}
	report := func(found finding) { c.add(facts.Host, found) }
	if folder, _ := os.Getwd(); facts.Text("folder") == "" {
		report(finding{problem: "the working folder " + folder + " is missing",
			cure: "start from a folder that all hosts share, or make it there"})
	}
	report(checkProgram(c.runner.Program.Path, facts, here))
	for i, path := range c.Paths {
		name := fmt.Sprint("path", i)
		sample := fmt.Sprint("sample", i)
		report(c.checkPath(path, facts.Text(name), here.Text(name), facts.Text(sample) == here.Text(sample)))
	}
	report(checkSpillSpace(facts, facts.Host.Name == c.runner.Hosts[0].Name))
	if c.GPU && facts.Number("gpus") == 0 {
		report(finding{problem: "nvidia-smi shows no GPU",
			cure: "ask for GPUs (launcher submit --gpus-per-node 1), load the driver, or run without --gpu"})
	}
}

func unreachable(err error) finding {
	found := finding{problem: "cannot start a process: " + err.Error(),
		cure: "check the host's name and that it is up: `ssh HOST true` must work without a prompt; " +
			"or take it out of the hostfile"}
	switch text := strings.ToLower(err.Error()); {
	case strings.Contains(text, "permission denied"):
		found.cure = "let ssh in without a password: ssh-keygen, then ssh-copy-id HOST"
	case strings.Contains(text, "host key"):
		found.cure = "run `ssh HOST true` once by hand, to check and accept its key"
	case strings.Contains(text, "not found"), strings.Contains(text, "no such file"):
		found.cure = "install the same MPI there, at the same path as here"
	}
	return found
}

func checkProgram(path string, facts, here run.Answer) finding {
	const copyIt = "put it on a file system that all hosts share, or copy it to the same path there"
	version, wanted := facts.Text("version"), here.Text("version")
	switch {
	case facts.Text("checksum") == "":
		return finding{problem: path + " is missing or not executable", cure: copyIt}
	case facts.Text("checksum") != here.Text("checksum"):
		return finding{problem: path + " differs from the one here", cure: copyIt}
	case version != "" && !strings.HasPrefix(version, "rankfold "):
		return finding{problem: "the program does not start: " + version,
			cure: "install the MPI that it was built with there, or build it on such a host"}
	case version != wanted:
		problem := fmt.Sprintf("the program finds another MPI: it says %q there and %q here", version, wanted)
		return finding{problem: problem, cure: "load the same MPI on every host, also in shells that ssh starts"}
	}
	return finding{}
}

func (c *checker) checkPath(path, there, here string, hasSameBytes bool) finding {
	const sameFiles = "every host must see the same files; if each has its own shard, run with --local-inputs"
	switch {
	case there == "missing":
		return finding{problem: path + " is missing",
			cure: "check the name, and put it on a file system that all hosts share; " +
				"or give each host its own shard at that path and run with --local-inputs"}
	case there == "unreadable":
		return finding{problem: path + " cannot be read",
			cure: "give your user the right to read it there (chmod, or the mount's options)"}
	case there != here && here != "missing" && !c.LocalInputs:
		return finding{problem: fmt.Sprintf("%s is %s there, but %s here", path, there, here), cure: sameFiles}
	case there == here && !hasSameBytes && !c.LocalInputs:
		return finding{problem: path + " holds other bytes there than here", cure: sameFiles}
	}
	return finding{}
}

func checkSpillSpace(facts run.Answer, isFirstHost bool) finding {
	const elsewhere = "name a folder on a roomy local disk with --tmp"
	folder, free, kind := "the spill folder "+facts.Text("tmp"), facts.Size("tmp_free_kb"), facts.Text("tmp_type")
	switch {
	case facts.Text("tmp_free_kb") == "", isFirstHost && facts.Text("tmp_missing") != "":
		return finding{problem: folder + " is missing or cannot be written", cure: elsewhere}
	case free < littleSpillSpace:
		return finding{problem: fmt.Sprintf("%s has only %v free", folder, free), cure: elsewhere}
	case kind == "tmpfs" || kind == "ramfs":
		return finding{warning: true, problem: folder + " is in memory, so spilling frees none", cure: elsewhere}
	case kind == "nfs" || kind == "lustre" || kind == "gpfs":
		return finding{warning: true, problem: folder + " is on a network file system, which is slow for spills",
			cure: elsewhere}
	}
	return finding{}
}

// checkTogether counts the built-in sample on all hosts at once. Only that
// shows whether the ranks can reach each other.
func (c *checker) checkTogether(ctx context.Context, out io.Writer) {
	program := c.runner.Program
	if c.problems() > 0 || !program.IsWorker || program.MPI == run.NoMPI {
		return
	}
	hosts := c.runner.Hosts.Each(1)
	if len(hosts) == 1 {
		hosts = hosts.Each(2)
	}
	args := run.Arguments{"--quiet", "--stall-timeout", c.Timeout.String()}
	if err := c.runner.Run(ctx, run.Job{Hosts: hosts, Threads: 1, Args: args}, io.Discard); err != nil {
		c.add(hosts, finding{problem: "each host answers, but a small job fails",
			cure: "let the hosts reach each other on all TCP ports; if they have several networks, choose one, " +
				"as with --mpi-flags '--mca btl_tcp_if_include eth0' (MPICH: '-iface eth0')"})
		return
	}
	fmt.Fprintf(out, "\nA small job ran with %v.\n", hosts)
}
