package scale

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/launcher/run"
)

// Command returns `launcher scale`.
func Command() *cobra.Command {
	var where run.Options
	var options options
	command := &cobra.Command{
		Use:   "scale --ranks 1,2,4 -o DIR [flags] -- ARGS…",
		Short: "Measure how a job scales, and chart it",
		Long: `Run "worker ARGS…" at every combination of --ranks, --hosts and --threads, and
write DIR/results.csv, SVG charts and DIR/report.html. Each run writes a fresh
output, which is compared with the first run's and removed.`,
		Example: `  launcher scale --ranks 1,2,4,8 -o strong -- count corpus/
  launcher scale --hostfile hosts --hosts 1,2,4 --threads 16 --weak -o weak -- count corpus/`,
		Args: func(_ *cobra.Command, args []string) error {
			options.Args = args
			return options.check()
		},
		RunE: func(command *cobra.Command, _ []string) error {
			runner, err := run.Find(where)
			if err != nil {
				return err
			}
			return runExperiment(command.Context(), runner, options)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.IntSliceVar(&options.Ranks, "ranks", nil, "a `LIST` of rank counts (default: the hosts' slots)")
	flags.IntSliceVar(&options.Hosts, "hosts", nil, "a `LIST` of host counts (default: all hosts)")
	flags.IntSliceVar(&options.Threads, "threads", nil, "a `LIST` of thread counts for each rank (default 1)")
	flags.BoolVar(&options.Weak, "weak", false, "give N ranks --copies N, or put N where ARGS holds {ranks}")
	flags.IntVar(&options.Repeat, "repeat", 3, "run each setting `N` times")
	flags.StringVar(&options.Cache, "cache", warm, "start each run from a `warm|cold` page cache")
	flags.StringVarP(&options.Folder, "output", "o", "", "write the results into `DIR`")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace an earlier experiment's results")
	where.AddFlags(flags)
	return command
}

// CacheCommand is what scale runs on each host.
func CacheCommand() *cobra.Command {
	return &cobra.Command{
		Use:                cacheCommand + " warm|cold FOLDER INPUT…",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if err := os.Chdir(args[1]); err != nil {
				return err
			}
			return setCache(command.Context(), args[0], args[2:], os.Stdout)
		},
	}
}
