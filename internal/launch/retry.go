package launch

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"slices"
	"time"

	"github.com/rankfold/rankfold/internal/fault"
)

const longestPause = 30 * time.Second

// RunWithRetries runs a job, and starts it again up to retries times after a
// failure that a restart may cure.
func (c *Cluster) RunWithRetries(ctx context.Context, job Job, retries int) error {
	var stdout io.Writer = os.Stdout
	resumed := &resumedOutput{out: os.Stdout}
	if retries > 0 {
		if job.Args.ReadsStdin() {
			return fault.Usagef("--retries cannot read standard input again; save it to a file first")
		}
		stdout = resumed
	}
	start, pause := time.Now(), time.Second
	for retry := 1; ; retry++ {
		ended, err := c.attempt(ctx, job, stdout, retries > 0)
		if resumed.differs || err == nil && ended.status == 0 && resumed.position < resumed.sent {
			return errOtherOutput
		}
		if err != nil {
			return err
		}
		if err = ended.err(ctx); err == nil {
			if wantsBar(job.Args) {
				Say("%s", summary(job.Hosts, ended.progress, time.Since(start)))
			}
			return nil
		}
		if retry > retries || ctx.Err() != nil || ended.status == 2 || ended.failure != nil && !ended.failure.Retry {
			return err
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
		}
		left, lossErr := c.survivors(ctx, job)
		if lossErr != nil {
			return lossErr
		}
		if len(left) == len(job.Hosts) && !ended.lostRank() {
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

// lostRank tells a job that broke down from one that mpirun refused to start,
// which ends with 1, or with 255 under MPICH.
func (o outcome) lostRank() bool {
	return o.failure != nil || o.progress.Phase != "" || o.status != 1 && o.status != 255
}

// survivors returns the job's hosts that still answer.
func (c *Cluster) survivors(ctx context.Context, job Job) (Hosts, error) {
	if len(job.Hosts) == 1 && isThisMachine(job.Hosts[0].Name) {
		return job.Hosts, context.Cause(ctx)
	}
	answers, err := c.Ask(ctx, job.Hosts, DefaultPatience, "true")
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(answers, func(a Answer) bool { return a.Err == nil }) {
		return nil, fmt.Errorf("no host answers (%v: %w); `launcher doctor` checks them", answers[0].Host, answers[0].Err)
	}
	var left Hosts
	for _, answer := range answers {
		switch {
		case answer.Err == nil:
			left = append(left, answer.Host)
		case job.Args.Has("--local-inputs"):
			return nil, fmt.Errorf("%v does not answer (%w), and with --local-inputs no other host has its shard", answer.Host, answer.Err)
		default:
			Say("leaving out %v: %v", answer.Host, answer.Err)
		}
	}
	return left, nil
}

// resumedOutput joins the output of several attempts. A job gives the same
// bytes each time, so it drops those that an earlier attempt has passed on.
type resumedOutput struct {
	out            io.Writer
	position, sent int64
	sentHash       maphash.Hash
	repeatedHash   maphash.Hash
	differs        bool
}

var errOtherOutput = errors.New("the job failed while it wrote to standard output, and its retry gave other bytes; run it again with -o FILE")

func (r *resumedOutput) Write(data []byte) (int, error) {
	if r.position == 0 {
		r.repeatedHash.SetSeed(r.sentHash.Seed())
	}
	repeated := int(min(r.sent-r.position, int64(len(data))))
	r.repeatedHash.Write(data[:repeated])
	r.position += int64(repeated)
	if repeated > 0 && r.position == r.sent && r.repeatedHash.Sum64() != r.sentHash.Sum64() {
		r.differs = true
		return 0, errOtherOutput
	}
	n, err := r.out.Write(data[repeated:])
	r.sentHash.Write(data[repeated : repeated+n])
	r.position, r.sent = r.position+int64(n), r.sent+int64(n)
	return repeated + n, err
}
