package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/launch"
	"github.com/rankfold/rankfold/internal/launcher/shell"
)

func newRunCommand() *cobra.Command {
	var options launch.Options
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
			case ranks < 1 && command.Flags().Changed("ranks"), ranksPerNode < 0, max(ranks, ranksPerNode) > launch.MostRanks:
				return fault.Usagef("-n and --ranks-per-node take a number from 1 to %d", launch.MostRanks)
			case min(threads, retries) < 0:
				return fault.Usagef("--threads and --retries cannot be negative")
			case ranks > 0 && ranksPerNode > 0:
				return fault.Usagef("give -n or --ranks-per-node, not both")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			cluster, err := launch.Find(options)
			if err != nil {
				return err
			}
			job := launch.Job{Hosts: cluster.Hosts, Threads: threads, Args: args}
			if ranks > 0 {
				job.Hosts = job.Hosts.Spread(ranks)
			} else if ranksPerNode > 0 {
				job.Hosts = job.Hosts.Each(ranksPerNode)
			}
			if !dryRun {
				return cluster.RunWithRetries(command.Context(), job, retries)
			}
			line, err := cluster.Command(job)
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
	addClusterFlags(command, &options)
	return command
}
