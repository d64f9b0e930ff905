// Package submit writes batch scripts for Slurm, PBS and LSF, and submits them.
package submit

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/launcher/run"
)

// job says what to ask the scheduler for, and what to run there.
type job struct {
	Scheduler                string // empty: the one that is installed
	Name, Account, Partition string
	Nodes, RanksPerNode      int
	CoresPerNode             int // 0: whole nodes under Slurm, else one for each rank
	GPUsPerNode              int
	MemoryPerNode            memory.Size // 0: the queue's default
	Time                     timeLimit
	Modules, Directives      []string
	Scratch                  string // a folder, or $VARIABLE for one
	Requeues                 int

	System   scheduler // the one that Scheduler names
	Launcher string
	Command  string   // the launcher's: run or scale
	Flags    []string // that command's
	Args     run.Arguments
}

// Directives are not read by a shell, and each scheduler quotes in its own way.
var (
	plainName = regexp.MustCompile(`^(\w[\w.,@:/+-]*|@[\w.-]+)?$`)
	fileName  = regexp.MustCompile(`^\w[\w.-]*$`)
)

const leastRankMemory memory.Size = 128 << 20

func (j *job) check() error {
	if !fileName.MatchString(j.Name) {
		return fault.Usagef("--name %q: use only letters, digits and _.-", j.Name)
	}
	for flag, value := range map[string]string{"--account": j.Account, "--partition": j.Partition} {
		if !plainName.MatchString(value) {
			return fault.Usagef("%s %q: use only letters, digits and _.,@:/+-", flag, value)
		}
	}
	for _, directive := range j.Directives {
		if !strings.HasPrefix(directive, "-") || strings.ContainsFunc(directive, unicode.IsControl) {
			return fault.Usagef("--directive %q: give one line of the scheduler's own options, "+
				"as in --directive=--qos=long", directive)
		}
	}
	switch {
	case min(j.Nodes, j.RanksPerNode) < 1 || max(j.Nodes, j.RanksPerNode, j.CoresPerNode) > run.MostRanks:
		return fault.Usagef("--nodes and --ranks-per-node take numbers from 1 to %d", run.MostRanks)
	case min(j.CoresPerNode, j.GPUsPerNode, j.Requeues) < 0:
		return fault.Usagef("--cores-per-node, --gpus-per-node and --requeues cannot be negative")
	case j.CoresPerNode%j.RanksPerNode != 0:
		return fault.Usagef("%d cores cannot be shared evenly among %d ranks; "+
			"change --cores-per-node or --ranks-per-node", j.CoresPerNode, j.RanksPerNode)
	case j.MemoryPerNode > 0 && j.MemoryPerNode < leastRankMemory*memory.Size(j.RanksPerNode):
		return fault.Usagef("--memory-per-node %v is less than %v for each rank; give a size such as 64G",
			j.MemoryPerNode, leastRankMemory)
	case j.Args.ReadsStdin():
		return fault.Usagef("a batch job has no standard input; save it to a file first")
	case j.IsRequeued() && time.Duration(j.Time) < 3*j.Warning():
		return fault.Usagef("the job is told to save %v before its end, so --time must be at least %v; "+
			"or give --requeues 0", j.Warning(), 3*j.Warning())
	}
	return nil
}

// advice returns what the job's user may not expect.
func (j *job) advice() (notes []string) {
	if j.CoresPerNode == 0 && j.Scheduler != "slurm" {
		notes = append(notes, "this asks for one core for each rank; --cores-per-node asks for more")
	}
	if j.MemoryPerNode == 0 && j.Scheduler != "slurm" {
		notes = append(notes,
			"this takes the queue's default memory, which may be little; --memory-per-node asks for more")
	}
	if j.Command == "run" && j.Requeues > 0 && !j.IsRequeued() {
		notes = append(notes,
			"with --checkpoint DIR after --, a job that runs out of time saves its work and is requeued")
	}
	return notes
}

// timeLimit is a job's time limit. It can be a command-line flag.
type timeLimit time.Duration

var clockTime = regexp.MustCompile(`^(?:(\d{1,3})-)?(\d{1,5})(?::(\d\d?):(\d\d?))?$`)

// Set reads 2h30m, minutes, HH:MM:SS, DAYS-HH or DAYS-HH:MM:SS. It refuses 2:30,
// which is minutes to Slurm and hours to LSF.
func (l *timeLimit) Set(text string) error {
	limit, _ := time.ParseDuration(text)
	if parts := clockTime.FindStringSubmatch(text); parts != nil {
		units := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
		if parts[2] == text {
			units[1] = time.Minute
		}
		for i, unit := range units {
			number, _ := strconv.Atoi(parts[i+1])
			limit += time.Duration(number) * unit
		}
	}
	if limit < time.Second {
		return errors.New("write a time such as 90m, 2h, 02:30:00 or 1-12:00:00")
	}
	*l = timeLimit(limit)
	return nil
}

func (l timeLimit) String() string {
	seconds := int(time.Duration(l).Seconds())
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// HoursAndMinutes is LSF's form, rounded up.
func (l timeLimit) HoursAndMinutes() string {
	minutes := (time.Duration(l) + time.Minute - 1) / time.Minute
	return fmt.Sprintf("%d:%02d", minutes/60, minutes%60)
}

// Type names the flag's value in help.
func (timeLimit) Type() string { return "TIME" }
