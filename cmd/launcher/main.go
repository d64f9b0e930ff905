// Launcher runs rankfold jobs on a cluster: through a hostfile, as a batch job
// or as a scaling experiment. It needs no cgo. See docs/cluster.md.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/base/version"
	"github.com/rankfold/rankfold/internal/launcher/launch"
)

func main() {
	err := newRootCommand().ExecuteContext(launch.UntilSignal())
	if err != nil && !errors.Is(err, launch.ErrReported) {
		launch.Say("%v", err)
	}
	os.Exit(fault.ExitStatus(err))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "launcher",
		Short: "Run rankfold jobs on a cluster",
		Long:  "Run rankfold jobs on a cluster. What follows -- goes to the worker.",
		Example: `  launcher doctor --hostfile hosts corpus/
  launcher run --hostfile hosts -- count corpus/ -o counts.tsv
  launcher submit --nodes 4 --time 30m -- count corpus/ -o counts.tsv
  launcher scale --ranks 1,2,4 -o results -- count corpus/`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,

		SuggestionsMinimumDistance: 2,
		Args:                       cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return command.Help()
			}
			if similar := command.SuggestionsFor(args[0]); len(similar) > 0 {
				return fault.Usagef("there is no command %q; did you mean %s?", args[0], strings.Join(similar, " or "))
			}
			return fault.Usagef("there is no command %q; a job of the worker's runs as: launcher run -- %[1]s …", args[0])
		},
	}
	cobra.AddTemplateFunc("mpi", workersMPI)
	root.SetVersionTemplate("rankfold {{.Version}}, launcher{{mpi}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(newRunCommand(), newScaleCommand(), newSubmitCommand(), newDoctorCommand(), newCacheCommand())
	return root
}

// workersMPI ends the version line. The launcher links no MPI, so it names the
// one with which it would start the worker.
func workersMPI() string {
	cluster, err := launch.Find(launch.Options{})
	if err != nil {
		return ""
	}
	starter, err := cluster.Starter()
	if err != nil || cluster.Program.MPI == launch.NoMPI {
		return " with no MPI"
	}
	return fmt.Sprintf(" with %s %s", cmp.Or(string(starter.Family), starter.Path), starter.Version)
}

func explainFlagError(command *cobra.Command, err error) error {
	help := "see `" + command.CommandPath() + " --help`"
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Shorthand == "n" && invalid.GetValue() == "p" {
		return fault.Usagef("mpirun's -np is -n here; %s", help)
	}
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
		help += " (the worker's flags go after --)"
	}
	return fault.Usagef("%w; %s", usage.FlagError(err), help)
}

// addClusterFlags adds the flags of the commands that start processes on hosts.
func addClusterFlags(command *cobra.Command, options *launch.Options) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.Hostfile, "hostfile", "", "a `FILE` of hosts, in Open MPI's or MPICH's form (default: the batch job's, or this machine)")
	flags.StringVar(&options.Program, "program", "", "run this `FILE` instead of the worker")
	flags.StringVar(&options.MPIRun, "mpirun", "", "start ranks with this mpirun or srun `FILE` (default: one that fits the program)")
	flags.StringArrayVar(&options.MPIFlags, "mpi-flags", nil, "more `FLAGS` for mpirun, split at spaces; may be repeated")
	flags.StringVar(&options.Tmp, "tmp", "", "spill into `DIR` on each host, unless ARGS says where")
}
