package run

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/launcher/shell"
)

// Command returns `launcher run`.
func Command() *cobra.Command {
	var options Options
	var ranks, ranksPerNode, threads, retries int
	var dryRun bool
	command := &cobra.Command{
		Use:   "run [flags] -- ARGS…",
		Short: "Run the worker with the right flags for this MPI or batch job",
		Long: `Run "worker ARGS…" with the right flags for this MPI or batch job.

Each host gets a rank for each of its slots, or one if it has none. A host's
ranks share its cores out as threads.`,
		Example: `  launcher run -n 4 -- count corpus/ --top 20
  launcher run --hostfile hosts --retries 2 -- count corpus/ --checkpoint saved -o counts.tsv`,
		Args: func(command *cobra.Command, _ []string) error {
			switch {
			case ranks < 1 && command.Flags().Changed("ranks"),
				ranksPerNode < 0, max(ranks, ranksPerNode) > MostRanks:
				return fault.Usagef("-n and --ranks-per-node take a number from 1 to %d", MostRanks)
			case min(threads, retries) < 0:
				return fault.Usagef("--threads and --retries cannot be negative")
			case ranks > 0 && ranksPerNode > 0:
				return fault.Usagef("give -n or --ranks-per-node, not both")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			runner, err := Find(options)
			if err != nil {
				return err
			}
			job := Job{Hosts: runner.Hosts, Threads: threads, Args: args}
			if ranks > 0 {
				job.Hosts = job.Hosts.Spread(ranks)
			} else if ranksPerNode > 0 {
				job.Hosts = job.Hosts.Each(ranksPerNode)
			}
			if !dryRun {
				return runner.RunWithRetries(command.Context(), job, retries)
			}
			line, err := runner.CommandLine(job)
			if err == nil {
				_, err = fmt.Println(shell.Join(line...))
			}
			return err
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.IntVarP(&ranks, "ranks", "n", 0, "start `N` ranks, dealt out over the hosts")
	flags.IntVar(&ranksPerNode, "ranks-per-node", 0, "start `N` ranks on each host")
	flags.IntVar(&threads, "threads", 0, "give each rank `N` threads (default: its share of the cores)")
	flags.IntVar(&retries, "retries", 0, "after a lost rank or host, start again up to `K` times")
	flags.BoolVar(&dryRun, "dry-run", false, "print the command instead of running it")
	options.AddFlags(flags)
	return command
}

// AddFlags adds the flags of the commands that start processes on hosts.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	defer usage.Hosts.Begin(flags)()
	flags.StringVar(&o.Hostfile, "hostfile", "",
		"a `FILE` of hosts, in Open MPI's or MPICH's form (default: the batch job's, or this machine)")
	flags.StringVar(&o.Program, "program", "", "run this `FILE` instead of the worker")
	flags.StringVar(&o.MPIRun, "mpirun", "",
		"start ranks with this mpirun or srun `FILE` (default: one that fits the program)")
	flags.StringArrayVar(&o.MPIFlags, "mpi-flags", nil, "more `FLAGS` for mpirun, split at spaces; may be repeated")
	flags.StringVar(&o.Tmp, "tmp", "", "spill into `DIR` on each host, unless ARGS says where")
	flags.Var(&o.MemoryPerNode, "memory-per-node", "the memory granted on each host, of which its ranks share half")
}

// ExplainFlagError knows the slips of those who are used to mpirun or the worker.
func ExplainFlagError(command *cobra.Command, err error) error {
	help := "see `" + command.CommandPath() + " --help`"
	invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err)
	if isInvalid && invalid.GetFlag().Shorthand == "n" && invalid.GetValue() == "p" {
		return fault.Usagef("mpirun's -np is -n here; %s", help)
	}
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
		help += " (the worker's flags go after --)"
	}
	return fault.Usagef("%w; %s", usage.FlagError(err), help)
}
