package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// DefaultTimeout is how long a host gets to answer a short question.
const DefaultTimeout = 30 * time.Second

const askedAtOnce = 16

// Answer is what a command printed on one host.
type Answer struct {
	Host   Host
	Output string
	Err    error
}

// Ask runs a command once on each host, from its root folder. Each host has an
// mpirun of its own: so it is reached just as a job would reach it, and one
// that is down spoils no other's answer. A timeout of 0 waits for ever.
func (r *Runner) Ask(ctx context.Context, hosts Hosts, timeout time.Duration, command ...string) ([]Answer, error) {
	answers := make([]Answer, len(hosts))
	var asking errgroup.Group
	asking.SetLimit(askedAtOnce)
	for i, host := range hosts {
		line, err := r.line(Hosts{host}.Each(1), command)
		if err != nil {
			return nil, errors.Join(err, asking.Wait())
		}
		asking.Go(func() error {
			answers[i] = Answer{Host: host}
			answers[i].Output, answers[i].Err = askHost(ctx, line, timeout)
			if answers[i].Err != nil && !errors.Is(answers[i].Err, errSilent) {
				// Open MPIs that start together can remove each other's scratch folder.
				answers[i].Output, answers[i].Err = askHost(ctx, line, timeout)
			}
			return nil
		})
	}
	return answers, errors.Join(asking.Wait(), context.Cause(ctx))
}

var errSilent = errors.New("no answer")

func askHost(ctx context.Context, line []string, timeout time.Duration) (string, error) {
	if timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w within %v", errSilent, timeout))
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	status, err := process{line: line, dir: "/", stdout: &stdout, stderr: &stderr, pause: syscall.SIGSTOP}.run(ctx)
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil || status == 0:
		return stdout.String(), err
	}
	return "", errors.New(causeOf(stderr.String(), status))
}

// causeOf picks the cause from an mpirun's long complaint: ssh or the shell
// speaks first.
func causeOf(complaint string, status int) string {
	var words []string
	inBanner := false
	for line := range strings.Lines(complaint) {
		line = strings.TrimSpace(line)
		switch {
		case strings.Contains(line, "Warning: "):
		case line != "" && !isRule(line):
			if !inBanner {
				return line
			}
			words = append(words, line)
		case len(words) > 0:
			return strings.Join(words, " ")
		default:
			inBanner = inBanner || line != ""
		}
	}
	return fmt.Sprint("exit status ", status)
}
