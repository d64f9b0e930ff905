// Package launcher makes a program of the launcher's commands, which have a package each.
package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/base/version"
	"github.com/rankfold/rankfold/internal/launcher/run"
)

// Main runs the command that the arguments name, and exits.
func Main(commands ...*cobra.Command) {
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
		RunE:                       suggestCommand,
	}
	cobra.AddTemplateFunc("mpi", workersMPI)
	root.SetVersionTemplate("rankfold {{.Version}}, launcher{{mpi}}\n")
	root.SetFlagErrorFunc(run.ExplainFlagError)
	for _, command := range commands {
		command.SetUsageFunc(usage.PrintInSections)
		root.AddCommand(command)
	}
	err := root.ExecuteContext(run.UntilSignal())
	if err != nil && !errors.Is(err, run.ErrReported) {
		run.Say("%v", err)
	}
	os.Exit(fault.ExitStatus(err))
}

func suggestCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return root.Help()
	}
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fault.Usagef("there is no command %q; did you mean %s?", args[0], strings.Join(similar, " or "))
	}
	return fault.Usagef("there is no command %q; a job of the worker's runs as: launcher run -- %[1]s …", args[0])
}

// workersMPI ends the version line. The launcher links no MPI, so it names the
// one with which it would start the worker.
func workersMPI() string {
	runner, err := run.Find(run.Options{})
	if err != nil {
		return ""
	}
	mpirun, err := runner.MPIRun()
	if err != nil || runner.Program.MPI == run.NoMPI {
		return " with no MPI"
	}
	return fmt.Sprintf(" with %s %s", cmp.Or(string(mpirun.Family), mpirun.Path), mpirun.Version)
}
