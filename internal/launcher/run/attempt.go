package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/report"
)

// ErrReported marks a failure of which the user has already been told.
var ErrReported = errors.New("the job failed")

const killedStatus = 128 + int(syscall.SIGKILL)

// outcome is how one start of a job ended.
type outcome struct {
	status   int
	failure  *report.Line // as a rank reported it
	progress report.Progress
	summary  string
}

// Run runs a job once and sends its results to stdout.
func (r *Runner) Run(ctx context.Context, job Job, stdout io.Writer) error {
	ended, err := r.attempt(ctx, job, stdout, false)
	if err != nil {
		return err
	}
	return ended.err(ctx)
}

// attempt starts the job and watches it to its end. With mayRetry it follows
// the job's progress also where there is no bar to draw.
func (r *Runner) attempt(ctx context.Context, job Job, stdout io.Writer, mayRetry bool) (outcome, error) {
	if ctx.Err() != nil {
		return outcome{}, context.Cause(ctx)
	}
	mpirun, err := r.mpirunFor(job.Hosts)
	if err != nil {
		return outcome{}, err
	}
	p := process{stdout: stdout, stderr: os.Stderr, saves: job.Args.Has("--checkpoint"), pause: mpirun.pauseSignal()}
	// mpirun reads all of its standard input, whether the job wants it or not.
	if job.Args.ReadsStdin() || !r.Program.Rankfold {
		p.stdin = os.Stdin
	}
	log := newRelay(ctx, job, r.Program.Rankfold && (p.stdin == nil || !isTerminal(os.Stdin)))
	if r.Program.Rankfold && job.Args.canLogJSON() {
		p.stderr, p.broken, log.warned = log, log.broken, r.warned
		job.Args = job.Args.Set("json", "--log-format")
		if log.columns != nil || mayRetry {
			job.Args = job.Args.with("--progress")
		}
	}
	if p.line, err = r.CommandLine(job); err != nil {
		return outcome{}, err
	}
	if mpirun.isHydra() {
		p.line = mpirun.withNoticesOnStderr(p.line)
	}
	running, stop := context.WithCancel(ctx)
	output := &results{out: stdout, relay: log, stop: stop}
	if mpirun != nil || log.columns != nil {
		p.stdout = output
	}
	go log.animate(running)
	status, err := p.run(running)
	stop()
	log.close()
	switch {
	case mpirun.isHydra() && status == int(syscall.SIGKILL): // it gives a rank's signal as it is
		status = killedStatus
	case mpirun.isHydra() && ctx.Err() != nil, log.failure != nil && log.failure.Retry:
		status = max(status, 1) // after a signal it exits with 0, however its ranks ended
	}
	return outcome{status, log.failure, log.bar.now, log.summary}, cmp.Or(output.failure(), err)
}

func newRelay(ctx context.Context, job Job, mayDraw bool) *relay {
	r := &relay{out: os.Stderr, broken: make(chan struct{}), showProgress: job.Args.Has("--progress")}
	r.bar.start = time.Now()
	var log io.Writer = report.Console{Out: os.Stderr, OneRank: job.Hosts.Ranks() == 1}
	if job.Args.Value("--log-format") == "json" {
		log = os.Stderr
	}
	r.render = func(line []byte) { _, _ = log.Write(withOwnSignal(ctx, line)) }
	if mayDraw && wantsBar(job.Args) {
		r.columns = func() int {
			columns, _, _ := term.GetSize(int(os.Stderr.Fd()))
			return max(columns, 20)
		}
	}
	return r
}

func wantsBar(args Arguments) bool {
	canDraw := isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"
	return canDraw && !args.Has("--quiet", "-q") && args.Value("--log-format") != "json"
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (o outcome) err(ctx context.Context) error {
	switch {
	case o.status == 0:
		return nil
	case o.status == 2:
		return fault.Usagef("%w", ErrReported)
	case o.failure != nil:
		return ErrReported
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case o.status == killedStatus:
		return errors.New("a rank was killed; if the system ran out of memory, lower --memory")
	}
	return fmt.Errorf("the job ended with status %d; `launcher doctor` checks the hosts", o.status)
}

// Say tells the user something, on standard error.
func Say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "launcher:", fault.Printable(fmt.Sprintf(format, args...)))
}
