package doctor

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/run"
)

// Command returns `launcher doctor`.
func Command() *cobra.Command {
	var where run.Options
	var options options
	command := &cobra.Command{
		Use:   "doctor [flags] [PATH…]",
		Short: "Check the hosts before a run",
		Long: `Check that each host can be reached, has the same program and MPI, can read
every PATH and has room to spill, and then run a small job on all of them.
Each finding comes with its cure.`,
		Example: "  launcher doctor --hostfile hosts corpus/",
		RunE: func(command *cobra.Command, paths []string) error {
			if options.Timeout < 0 {
				return fault.Usagef("--timeout cannot be negative; 0 waits for ever")
			}
			runner, err := run.Find(where)
			if err != nil {
				return err
			}
			options.Paths = paths
			return examine(command.Context(), runner, options, os.Stdout)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.GPU, "gpu", false, "demand a GPU on each host")
	flags.BoolVar(&options.LocalInputs, "local-inputs", false, "let each PATH differ from host to host")
	flags.DurationVar(&options.Timeout, "timeout", run.DefaultTimeout, "give each host this `TIME` to answer")
	where.AddFlags(flags)
	return command
}
