package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/doctor"
	"github.com/rankfold/rankfold/internal/launcher/launch"
)

func newDoctorCommand() *cobra.Command {
	var where launch.Options
	var options doctor.Options
	command := &cobra.Command{
		Use:   "doctor [flags] [PATH…]",
		Short: "Check the hosts before a run",
		Long: `Check that each host can be reached, has the same program and MPI, can read
every PATH and has room to spill, and then run a small job on all of them.
Each finding comes with its cure.`,
		Example: "  launcher doctor --hostfile hosts corpus/",
		RunE: func(command *cobra.Command, paths []string) error {
			if options.Patience < 0 {
				return fault.Usagef("--timeout cannot be negative; 0 waits for ever")
			}
			cluster, err := launch.Find(where)
			if err != nil {
				return err
			}
			options.Paths = paths
			return doctor.Run(command.Context(), cluster, options, os.Stdout)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.GPU, "gpu", false, "demand a GPU on each host")
	flags.BoolVar(&options.LocalInputs, "local-inputs", false, "let each PATH differ from host to host")
	flags.DurationVar(&options.Patience, "timeout", launch.DefaultPatience, "give each host this `TIME` to answer")
	addClusterFlags(command, &where)
	return command
}
