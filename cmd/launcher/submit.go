package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/launch"
	"github.com/rankfold/rankfold/internal/launcher/scale"
	"github.com/rankfold/rankfold/internal/launcher/submit"
)

func newSubmitCommand() *cobra.Command {
	options := submit.Options{Time: submit.Limit(time.Hour)}
	var program string
	var wait, dryRun bool
	command := &cobra.Command{
		Use:   "submit [flags] -- ARGS…",
		Short: "Write a batch script for Slurm, PBS or LSF, and submit it",
		Long: `Write a batch script that runs "worker ARGS…", submit it, and print the job's id.
If ARGS starts with "run" or "scale", it is that command of the launcher's.

If ARGS has --checkpoint, a job that runs out of time saves and is requeued.`,
		Example: `  launcher submit --nodes 4 --time 2h --module openmpi -- count corpus/ --checkpoint saved -o counts.tsv
  launcher submit --nodes 4 -- run --mpirun srun --retries 1 -- count corpus/ -o counts.tsv
  launcher submit --nodes 4 -- scale --hosts 1,2,4 --threads 32 -o results -- count corpus/`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if err := setJob(&options, program, args, dryRun); err != nil {
				return err
			}
			if !command.Flags().Changed("ranks-per-node") {
				options.RanksPerNode = max(1, options.GPUsPerNode)
			}
			if options.Launcher, err = os.Executable(); err != nil {
				return err
			}
			script, err := submit.Write(options)
			if err != nil {
				return err
			}
			for _, advice := range script.Advice {
				launch.Say("note: %s", advice)
			}
			if dryRun {
				_, err := fmt.Print(script.Text)
				return err
			}
			return script.Submit(command.Context(), wait)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.SortFlags = false
	flags.StringVar(&options.Scheduler, "scheduler", "", "write for `slurm|pbs|lsf` (default: the one that is installed)")
	flags.IntVar(&options.Nodes, "nodes", 1, "ask for `N` nodes")
	flags.IntVar(&options.RanksPerNode, "ranks-per-node", 0, "start `N` ranks on each node (default: one, or one for each GPU)")
	flags.IntVar(&options.CoresPerNode, "cores-per-node", 0, "ask for `N` cores on each node (default: Slurm all, PBS and LSF one for each rank)")
	flags.IntVar(&options.GPUsPerNode, "gpus-per-node", 0, "ask for `N` GPUs on each node")
	flags.Var(&options.Time, "time", "the time limit, as 90m, 2h or 02:00:00")
	flags.StringVar(&options.Account, "account", "", "charge this account or project `NAME`")
	flags.StringVar(&options.Partition, "partition", "", "use this partition or queue `NAME`")
	flags.StringVar(&options.Name, "name", "rankfold", "the job's `NAME`, which its files start with")
	flags.StringArrayVar(&options.Modules, "module", nil, "load this module `NAME`; may be repeated")
	flags.StringArrayVar(&options.Directives, "directive", nil, "add this `LINE` of the scheduler's own options; may be repeated")
	flags.StringVar(&options.Scratch, "tmp", "", "spill into this node-local `DIR`, or '$VARIABLE' (default: the job's scratch folder)")
	flags.IntVar(&options.Requeues, "requeues", 10, "requeue a job that has a checkpoint at most `N` times")
	flags.StringVar(&program, "program", "", "run this `FILE` instead of the worker")
	flags.BoolVar(&wait, "wait", false, "wait for the job's end, and show its output")
	flags.BoolVar(&dryRun, "dry-run", false, "print the script instead of submitting it")
	return command
}

// setJob parses the launcher's inner command and the worker's flags now, not
// after hours in the queue.
func setJob(options *submit.Options, program string, args []string, dryRun bool) error {
	if len(args) == 0 {
		return fault.Usagef("say what to run after --, as in: launcher submit --nodes 2 -- count corpus/ -o counts.tsv")
	}
	inner, words := newRunCommand(), append([]string{"--"}, args...)
	switch args[0] {
	case "run":
		words = args[1:]
	case "scale":
		inner, words = newScaleCommand(), args[1:]
	}
	(&cobra.Command{Use: "launcher"}).AddCommand(inner) // for its name in messages
	if program != "" {
		words = append([]string{"--program", program}, words...)
	}
	if err := inner.ParseFlags(words); err != nil {
		return explainFlagError(inner, err)
	}
	options.Command, options.Args = inner.Name(), inner.Flags().Args()
	options.Flags = words[:len(words)-len(options.Args)]
	if inner.ArgsLenAtDash() == 0 {
		options.Flags = options.Flags[:len(options.Flags)-1]
	}
	if err := inner.ValidateArgs(options.Args); err != nil {
		return err
	}
	found, err := launch.FindProgram(inner.Flag("program").Value.String())
	// A module may bring the program, and a script may be for another machine.
	if err != nil && !dryRun && len(options.Modules) == 0 {
		return err
	}
	return found.CheckFlags(scale.WithRanks(options.Args, 1))
}
