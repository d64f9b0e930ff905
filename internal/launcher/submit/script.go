package submit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/launch"
	"github.com/rankfold/rankfold/internal/launcher/shell"
)

// Script is a batch script and the scheduler that takes it.
type Script struct {
	Text      string
	Advice    []string // what its user may not expect
	options   Options
	scheduler scheduler
}

// Write returns the script for a job.
func Write(o Options) (*Script, error) {
	scheduler, err := findScheduler(o.Scheduler)
	if err != nil {
		return nil, err
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	if o.requeues() && time.Duration(o.Time) < 3*o.warning() {
		return nil, fault.Usagef("the job is told to save %v before its end, so --time must be at least %v; or give --requeues 0", o.warning(), 3*o.warning())
	}
	s := &Script{options: o, scheduler: scheduler}
	s.writeHead()
	if o.requeues() {
		s.writeRequeuedRun()
	} else {
		s.line("exec %s", s.command())
	}
	if o.CoresPerNode == 0 && scheduler.name != "slurm" {
		s.Advice = append(s.Advice, "this asks for one core for each rank; --cores-per-node asks for more")
	}
	if o.Command == "run" && o.Requeues > 0 && !o.requeues() {
		s.Advice = append(s.Advice, "with --checkpoint DIR after --, a job that runs out of time saves its work and is requeued")
	}
	return s, nil
}

func (s *Script) line(format string, args ...any) { s.Text += fmt.Sprintf(format+"\n", args...) }

var variable = regexp.MustCompile(`^\$([A-Za-z_]\w*)$`)

func (s *Script) writeHead() {
	o := s.options
	if len(o.Modules) > 0 {
		s.line("#!/bin/bash -l") // only a login shell is sure to have `module`
	} else {
		s.line("#!/bin/bash")
	}
	for _, directive := range append(s.scheduler.directives(o), o.Directives...) {
		s.line("%s %s", s.scheduler.prefix, directive)
	}
	s.line("")
	if s.scheduler.folder != "" {
		s.line(`cd "%s" || exit`, s.scheduler.folder)
	}
	for _, module := range o.Modules {
		s.line("module load %s || exit", shell.Quote(module))
	}
	s.line("# Where the ranks spill: best a disk of each node's own.")
	switch name := variable.FindStringSubmatch(o.Scratch); {
	case name != nil:
		s.line("scratch=${%s:?}", name[1])
	case o.Scratch != "":
		s.line("scratch=%s", shell.Quote(o.Scratch))
	default:
		s.line("scratch=%s", s.scheduler.scratch)
	}
	s.line("")
}

// printsResults reports whether the job's results go to standard output.
func (s *Script) printsResults() bool {
	return s.options.Command == "run" && !s.options.Args.Has(launch.OutputFlags...)
}

func (s *Script) command() string {
	o := s.options
	flags := o.Flags
	if o.Command == "run" && s.scheduler.name == "lsf" { // LSF knows only of cores
		flags = slices.Concat([]string{"--ranks-per-node", strconv.Itoa(o.RanksPerNode)}, flags)
	}
	text := fmt.Sprintf(`%s --tmp "$scratch" %s`, shell.Join(o.Launcher, o.Command), shell.Join(slices.Concat(flags, []string{"--"}, o.Args)...))
	if s.printsResults() {
		text += fmt.Sprintf(` >"%s-%s.out"`, o.Name, s.scheduler.jobID)
	}
	return text
}

func (s *Script) writeRequeuedRun() {
	o, signal := s.options, s.scheduler.warningSignal
	s.line("# Shortly before the time is up, the ranks save to their checkpoint and the job queues again.")
	s.line("warned=no launcher=")
	if signal == "" {
		signal = "USR1"
		s.line("(sleep %.0f && kill -USR1 $$) &", (time.Duration(o.Time) - o.warning()).Seconds())
		s.line(`timer=$!`)
		s.line(`trap 'kill "$timer" 2>/dev/null' EXIT`)
	}
	s.line(`trap 'warned=yes; kill -USR1 "$launcher"' %s`, signal)
	s.line("%s &", s.command())
	s.Text += strings.NewReplacer("RESTARTS_VARIABLE", s.scheduler.restarts,
		"MOST", strconv.Itoa(o.Requeues), "REQUEUE", s.scheduler.requeue).Replace(`launcher=$!
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done
wait "$launcher"
status=$?

restarts=${RESTARTS_VARIABLE:-0}
if [[ $warned == yes && $status == 1 && $restarts -lt MOST ]]; then
	REQUEUE
fi
exit "$status"
`)
}
