// Launcher runs rankfold jobs on a cluster: through a hostfile, as a batch job
// or as a scaling experiment. It needs no cgo. See docs/cluster.md.
package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/fault"
	"github.com/rankfold/rankfold/internal/launch"
	"github.com/rankfold/rankfold/internal/version"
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
	root.SetVersionTemplate("rankfold {{.Version}}, launcher\n")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fault.Usagef("%w; see `%s --help` (the worker's flags go after --)", err, command.CommandPath())
	})
	root.AddCommand(newRunCommand(), newScaleCommand(), newSubmitCommand(), newDoctorCommand(), newCacheCommand())
	return root
}

// addClusterFlags adds the flags of the commands that start processes on hosts.
func addClusterFlags(command *cobra.Command, options *launch.Options) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.Hostfile, "hostfile", "", "the hosts, in Open MPI's or MPICH's `FILE` form (default: the batch job's, or this machine)")
	flags.StringVar(&options.Program, "program", "", "run this `FILE` instead of the worker")
	flags.StringVar(&options.MPIRun, "mpirun", "", "start ranks with this mpirun or srun `FILE` (default: one that fits the program)")
	flags.StringArrayVar(&options.MPIFlags, "mpi-flags", nil, "more `FLAGS` for mpirun, split at spaces; may be repeated")
	flags.StringVar(&options.Tmp, "tmp", "", "spill into `DIR` on each host, unless ARGS says where")
}
