package submit

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/launcher/run"
	"github.com/rankfold/rankfold/internal/launcher/scale"
)

// Command returns `launcher submit`.
func Command() *cobra.Command {
	j := &job{Time: timeLimit(time.Hour)}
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
			if err := j.setCommand(program, args, dryRun); err != nil {
				return err
			}
			if !command.Flags().Changed("ranks-per-node") {
				j.RanksPerNode = max(1, j.GPUsPerNode)
			}
			if j.Launcher, err = os.Executable(); err != nil {
				return err
			}
			if j.System, err = findScheduler(j.Scheduler); err != nil {
				return err
			}
			j.Scheduler = j.System.name
			if err := j.check(); err != nil {
				return err
			}
			script, err := j.script()
			if err != nil {
				return err
			}
			for _, advice := range j.advice() {
				run.Say("note: %s", advice)
			}
			if dryRun {
				_, err := fmt.Print(script)
				return err
			}
			return j.submit(command.Context(), script, wait)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.SortFlags = false
	endOfQueueFlags := usage.Queue.Begin(flags)
	flags.StringVar(&j.Scheduler, "scheduler", "", "write for `slurm|pbs|lsf` (default: the one that is installed)")
	flags.IntVar(&j.Nodes, "nodes", 1, "ask for `N` nodes")
	flags.IntVar(&j.RanksPerNode, "ranks-per-node", 0,
		"start `N` ranks on each node (default: one, or one for each GPU)")
	flags.IntVar(&j.CoresPerNode, "cores-per-node", 0,
		"ask for `N` cores on each node (default: Slurm all, PBS and LSF one for each rank)")
	flags.Var(&j.MemoryPerNode, "memory-per-node", "ask for this much memory on each node (default: the queue's)")
	flags.IntVar(&j.GPUsPerNode, "gpus-per-node", 0, "ask for `N` GPUs on each node")
	flags.Var(&j.Time, "time", "the time limit, as 90m, 2h or 02:00:00")
	flags.StringVar(&j.Account, "account", "", "charge this account or project `NAME`")
	flags.StringVar(&j.Partition, "partition", "", "use this partition or queue `NAME`")
	flags.StringVar(&j.Name, "name", "rankfold", "the job's `NAME`, which its files start with")
	flags.StringArrayVar(&j.Modules, "module", nil, "load this module `NAME`; may be repeated")
	flags.StringArrayVar(&j.Directives, "directive", nil,
		"add this `LINE` of the scheduler's own options; may be repeated")
	endOfQueueFlags()
	flags.StringVar(&j.Scratch, "tmp", "",
		"spill into this node-local `DIR`, or '$VARIABLE' (default: the job's scratch folder)")
	flags.IntVar(&j.Requeues, "requeues", 10, "requeue a job that has a checkpoint at most `N` times")
	flags.StringVar(&program, "program", "", "run this `FILE` instead of the worker")
	flags.BoolVar(&wait, "wait", false, "wait for the job's end, and show its output")
	flags.BoolVar(&dryRun, "dry-run", false, "print the script instead of submitting it")
	return command
}

// setCommand parses the launcher's inner command and the worker's flags now, not
// after hours in the queue.
func (j *job) setCommand(program string, args []string, dryRun bool) error {
	if len(args) == 0 {
		return fault.Usagef("say what to run after --, as in: launcher submit --nodes 2 -- count corpus/ -o counts.tsv")
	}
	inner, words := run.Command(), append([]string{"--"}, args...)
	switch args[0] {
	case "run":
		words = args[1:]
	case "scale":
		inner, words = scale.Command(), args[1:]
	}
	(&cobra.Command{Use: "launcher"}).AddCommand(inner) // for its name in messages
	if program != "" {
		words = append([]string{"--program", program}, words...)
	}
	if err := inner.ParseFlags(words); err != nil {
		return run.ExplainFlagError(inner, err)
	}
	j.Command, j.Args = inner.Name(), inner.Flags().Args()
	j.Flags = words[:len(words)-len(j.Args)]
	if inner.ArgsLenAtDash() == 0 {
		j.Flags = j.Flags[:len(j.Flags)-1]
	}
	if err := inner.ValidateArgs(j.Args); err != nil {
		return err
	}
	found, err := run.FindProgram(inner.Flag("program").Value.String())
	// A module may bring the program, and a script may be for another machine.
	if err != nil && !dryRun && len(j.Modules) == 0 {
		return err
	}
	return found.CheckFlags(scale.WithRanks(j.Args, 1))
}
