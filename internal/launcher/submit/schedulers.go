package submit

import (
	"os/exec"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// scheduler is what differs between batch systems. script.tmpl has the directives.
type scheduler struct {
	name, Prefix  string
	submit        string
	wait          []string // submit's flags to wait for the job's end
	watch, cancel string

	JobID    string // shell text
	scratch  string // shell text: the best guess at node-local disk
	Warns    bool   // it sends SIGUSR1 before the time is up; SIGUSR2 would kill MPICH's mpirun
	Restarts string // the variable that counts requeues
	Requeue  string // shell command
}

var schedulers = []scheduler{
	{
		name: "slurm", Prefix: "#SBATCH",
		submit: "sbatch", wait: []string{"--wait"}, watch: "squeue", cancel: "scancel",
		JobID: "$SLURM_JOB_ID", scratch: "${SLURM_TMPDIR:-${LOCAL_SCRATCH:-${TMPDIR:-/tmp}}}",
		Warns: true, Restarts: "SLURM_RESTART_COUNT",
		Requeue: `scontrol requeue "$SLURM_JOB_ID"`,
	},
	{
		name: "pbs", Prefix: "#PBS",
		submit: "qsub", wait: []string{"-W", "block=true"}, watch: "qstat", cancel: "qdel",
		JobID: "${PBS_JOBID%%.*}", scratch: "${TMPDIR:-/tmp}",
		Restarts: "RANKFOLD_RESTARTS",
		Requeue:  `qsub -v "RANKFOLD_RESTARTS=$((restarts + 1))" "$0"`,
	},
	{
		name: "lsf", Prefix: "#BSUB",
		submit: "bsub", wait: []string{"-K"}, watch: "bjobs", cancel: "bkill",
		JobID: "$LSB_JOBID", scratch: "${TMPDIR:-/tmp}",
		Warns: true, Restarts: "RANKFOLD_RESTARTS",
		Requeue: `RANKFOLD_RESTARTS=$((restarts + 1)) bsub <"$0"`,
	},
}

func findScheduler(name string) (scheduler, error) {
	i := slices.IndexFunc(schedulers, func(s scheduler) bool {
		if name != "" {
			return s.name == name
		}
		_, err := exec.LookPath(s.submit)
		return err == nil
	})
	switch {
	case i >= 0:
		return schedulers[i], nil
	case name != "":
		return scheduler{}, fault.Usagef("--scheduler is slurm, pbs or lsf, not %q", name)
	}
	return scheduler{}, fault.Usagef("there is no sbatch, qsub or bsub on the path; " +
		"to see a script all the same, give --scheduler and --dry-run")
}
