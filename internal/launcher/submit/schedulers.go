package submit

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// scheduler is what differs between batch systems. Shell text is for the script.
type scheduler struct {
	name, prefix  string
	submit        string
	wait          []string // submit's flags to wait for the job's end
	watch, cancel string
	directives    func(Options) directives

	jobID, folder string // shell text
	scratch       string // shell text: the best guess at node-local disk
	warningSignal string // empty: the scheduler sends none
	restarts      string // the variable that counts requeues
	requeue       string // shell command
}

var schedulers = []scheduler{
	{
		name: "slurm", prefix: "#SBATCH", submit: "sbatch", wait: []string{"--wait"}, watch: "squeue", cancel: "scancel",
		directives: slurmDirectives,
		jobID:      "$SLURM_JOB_ID", scratch: "${SLURM_TMPDIR:-${LOCAL_SCRATCH:-${TMPDIR:-/tmp}}}",
		warningSignal: "USR1", restarts: "SLURM_RESTART_COUNT", requeue: `scontrol requeue "$SLURM_JOB_ID"`,
	},
	{
		name: "pbs", prefix: "#PBS", submit: "qsub", wait: []string{"-W", "block=true"}, watch: "qstat", cancel: "qdel",
		directives: pbsDirectives,
		jobID:      "${PBS_JOBID%%.*}", folder: "$PBS_O_WORKDIR", scratch: "${TMPDIR:-/tmp}",
		restarts: "RANKFOLD_RESTARTS", requeue: `qsub -v "RANKFOLD_RESTARTS=$((restarts + 1))" "$0"`,
	},
	{
		name: "lsf", prefix: "#BSUB", submit: "bsub", wait: []string{"-K"}, watch: "bjobs", cancel: "bkill",
		directives: lsfDirectives,
		jobID:      "$LSB_JOBID", scratch: "${TMPDIR:-/tmp}",
		warningSignal: "USR2", restarts: "RANKFOLD_RESTARTS", requeue: `RANKFOLD_RESTARTS=$((restarts + 1)) bsub <"$0"`,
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
	return scheduler{}, fault.Usagef("there is no sbatch, qsub or bsub on the path; to see a script all the same, give --scheduler and --dry-run")
}

type directives []string

func (d *directives) add(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

// addIfSet leaves out a directive whose value is the zero of its type.
func (d *directives) addIfSet(format string, value any) {
	if value != "" && value != 0 {
		d.add(format, value)
	}
}

func slurmDirectives(o Options) (d directives) {
	d.add("--job-name=%s", o.Name)
	d.addIfSet("--account=%s", o.Account)
	d.addIfSet("--partition=%s", o.Partition)
	d.add("--nodes=%d", o.Nodes)
	d.add("--ntasks-per-node=%d", o.RanksPerNode)
	if o.CoresPerNode > 0 {
		d.add("--cpus-per-task=%d", o.CoresPerNode/o.RanksPerNode)
	} else {
		d.add("--exclusive")
	}
	d.addIfSet("--gpus-per-node=%d", o.GPUsPerNode)
	d.add("--time=%v", o.Time)
	d.add("--output=%s-%%j.log", o.Name)
	d.add("--open-mode=append")
	if o.requeues() {
		d.add("--signal=B:USR1@%.0f", o.warning().Seconds())
		d.add("--requeue")
	}
	return d
}

func pbsDirectives(o Options) (d directives) {
	d.add("-N %s", o.Name)
	d.addIfSet("-A %s", o.Account)
	d.addIfSet("-q %s", o.Partition)
	chunk := fmt.Sprintf("ncpus=%d:mpiprocs=%d:ompthreads=%d", o.cores(), o.RanksPerNode, o.cores()/o.RanksPerNode)
	if o.GPUsPerNode > 0 {
		chunk += fmt.Sprint(":ngpus=", o.GPUsPerNode)
	}
	d.add("-l select=%d:%s", o.Nodes, chunk)
	d.add("-l place=scatter")
	d.add("-l walltime=%v", o.Time)
	d.add("-S /bin/bash")
	d.add("-j oe")
	return d
}

func lsfDirectives(o Options) (d directives) {
	d.add("-J %s", o.Name)
	d.addIfSet("-P %s", o.Account)
	d.addIfSet("-q %s", o.Partition)
	d.add("-n %d", o.Nodes*o.cores())
	d.add(`-R "span[ptile=%d]"`, o.cores())
	d.addIfSet(`-gpu "num=%d"`, o.GPUsPerNode)
	minutes := int(math.Ceil(time.Duration(o.Time).Minutes()))
	d.add("-W %d:%02d", minutes/60, minutes%60)
	d.add("-o %s-%%J.log", o.Name)
	if o.requeues() {
		d.add("-wa USR2")
		d.add("-wt %.0f", o.warning().Minutes())
	}
	return d
}
