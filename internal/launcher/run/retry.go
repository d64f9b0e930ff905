package run

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
)

const longestPause = 30 * time.Second

// RunWithRetries runs a job, and starts it again up to retries times after a
// failure that a restart may cure.
func (r *Runner) RunWithRetries(ctx context.Context, job Job, retries int) error {
	var stdout io.Writer = os.Stdout
	resumed := &resumedOutput{out: os.Stdout}
	if retries > 0 {
		if job.Args.ReadsStdin() {
			return fault.Usagef("--retries cannot read standard input again; save it to a file first")
		}
		stdout = resumed
	}
	pause := time.Second
	for retry := 1; ; retry++ {
		ended, err := r.attempt(ctx, job, stdout, retries > 0)
		if resumed.differs || err == nil && ended.status == 0 && resumed.position < resumed.sent {
			return errOtherOutput
		}
		if err != nil {
			return err
		}
		err = ended.err(ctx)
		if err == nil {
			if wantsBar(job.Args) && ended.summary != "" {
				Say("%s", ended.summary)
			}
			return nil
		}
		if retry > retries || ctx.Err() != nil || ended.isFinal() {
			return err
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
		}
		left, lossErr := r.survivors(ctx, job)
		if lossErr != nil {
			return lossErr
		}
		if len(left) == len(job.Hosts) && ended.wasRefused() {
			return err
		}
		job.Hosts, resumed.position = left, 0
		from := "the beginning, as there is no --checkpoint"
		if job.Args.Has("--checkpoint") {
			from = "the checkpoint"
		}
		Say("retry %d of %d with %v, from %s", retry, retries, job.Hosts, from)
	}
}

// isFinal reports whether the ranks named a cause that no restart cures.
func (o outcome) isFinal() bool { return o.status == 2 || o.failure != nil && !o.failure.Retry }

// wasRefused reports whether mpirun would not start the job. MPICH's says so
// with 255, but also ends so when a rank dies early; survivors tells those apart.
func (o outcome) wasRefused() bool {
	return o.status == 1 && o.failure == nil && o.progress.Phase == ""
}

// survivors returns the job's hosts on which mpirun and its flags still work.
func (r *Runner) survivors(ctx context.Context, job Job) (Hosts, error) {
	answers, err := r.Ask(ctx, job.Hosts, DefaultTimeout, "true")
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(answers, func(a Answer) bool { return a.Err == nil }) {
		return nil, fmt.Errorf("cannot start a process on any host (%v: %w); `launcher doctor` checks them",
			answers[0].Host, answers[0].Err)
	}
	var left Hosts
	for _, answer := range answers {
		switch {
		case answer.Err == nil:
			left = append(left, answer.Host)
		case job.Args.Has("--local-inputs"):
			return nil, fmt.Errorf("%v does not answer (%w), and with --local-inputs no other host has its shard",
				answer.Host, answer.Err)
		default:
			Say("leaving out %v: %v", answer.Host, answer.Err)
		}
	}
	return left, nil
}
