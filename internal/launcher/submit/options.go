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
	"github.com/rankfold/rankfold/internal/launcher/launch"
)

// Options say what to ask the scheduler for, and what to run there.
type Options struct {
	Scheduler                string // empty: the one that is installed
	Name, Account, Partition string
	Nodes, RanksPerNode      int
	CoresPerNode             int // 0: whole nodes under Slurm, else one for each rank
	GPUsPerNode              int
	Time                     Limit
	Modules, Directives      []string
	Scratch                  string // a folder, or $VARIABLE for one
	Requeues                 int

	Launcher string
	Command  string   // the launcher's: run or scale
	Flags    []string // that command's
	Args     launch.Arguments
}

// Directives are not read by a shell, and each scheduler quotes in its own way.
var (
	plainName = regexp.MustCompile(`^(\w[\w.,@:/+-]*|@[\w.-]+)?$`)
	fileName  = regexp.MustCompile(`^\w[\w.-]*$`)
)

func (o Options) check() error {
	if !fileName.MatchString(o.Name) {
		return fault.Usagef("--name %q: use only letters, digits and _.-", o.Name)
	}
	for flag, value := range map[string]string{"--account": o.Account, "--partition": o.Partition} {
		if !plainName.MatchString(value) {
			return fault.Usagef("%s %q: use only letters, digits and _.,@:/+-", flag, value)
		}
	}
	for _, directive := range o.Directives {
		if !strings.HasPrefix(directive, "-") || strings.ContainsFunc(directive, unicode.IsControl) {
			return fault.Usagef("--directive %q: give one line of the scheduler's own options, as in --directive=--qos=long", directive)
		}
	}
	switch {
	case min(o.Nodes, o.RanksPerNode) < 1 || max(o.Nodes, o.RanksPerNode, o.CoresPerNode) > launch.MostRanks:
		return fault.Usagef("--nodes and --ranks-per-node take numbers from 1 to %d", launch.MostRanks)
	case min(o.CoresPerNode, o.GPUsPerNode, o.Requeues) < 0:
		return fault.Usagef("--cores-per-node, --gpus-per-node and --requeues cannot be negative")
	case o.CoresPerNode%o.RanksPerNode != 0:
		return fault.Usagef("%d cores cannot be shared evenly among %d ranks; change --cores-per-node or --ranks-per-node", o.CoresPerNode, o.RanksPerNode)
	case o.Args.ReadsStdin():
		return fault.Usagef("a batch job has no standard input; save it to a file first")
	}
	return nil
}

// requeues reports whether the job can go on after its time is up.
func (o Options) requeues() bool {
	return o.Command == "run" && o.Requeues > 0 && o.Args.Has("--checkpoint")
}

// warning is how long before its end the job is told to save.
func (o Options) warning() time.Duration {
	return min(max(time.Duration(o.Time)/20, time.Minute), 5*time.Minute).Truncate(time.Minute)
}

func (o Options) cores() int { return max(o.CoresPerNode, o.RanksPerNode) }

// Limit is a job's time limit. It can be a command-line flag.
type Limit time.Duration

var clockTime = regexp.MustCompile(`^(?:(\d{1,3})-)?(\d{1,5})(?::(\d\d?):(\d\d?))?$`)

// Set reads 2h30m, minutes, HH:MM:SS, DAYS-HH or DAYS-HH:MM:SS. It refuses 2:30,
// which is minutes to Slurm and hours to LSF.
func (l *Limit) Set(text string) error {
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
	*l = Limit(limit)
	return nil
}

func (l Limit) String() string {
	seconds := int(time.Duration(l).Seconds())
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// Type names the flag's value in help.
func (Limit) Type() string { return "TIME" }
