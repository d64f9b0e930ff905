package launch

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

// DefaultPatience is how long a host gets to answer a short question.
const DefaultPatience = 30 * time.Second

const askedAtOnce = 16

// Answer is what a command printed on one host.
type Answer struct {
	Host   Host
	Output string
	Err    error
}

// Ask runs a command once on each host, from its root folder. Each host has a
// starter of its own: so it is reached just as a job would reach it, and one
// that is down spoils no other's answer. A patience of 0 waits for ever.
func (c *Cluster) Ask(ctx context.Context, hosts Hosts, patience time.Duration, command ...string) ([]Answer, error) {
	answers := make([]Answer, len(hosts))
	var asking errgroup.Group
	asking.SetLimit(askedAtOnce)
	for i, host := range hosts {
		line, err := c.line(Hosts{host}.Each(1), command)
		if err != nil {
			return nil, errors.Join(err, asking.Wait())
		}
		asking.Go(func() error {
			answers[i] = Answer{Host: host}
			answers[i].Output, answers[i].Err = askHost(ctx, line, patience)
			if answers[i].Err != nil && !errors.Is(answers[i].Err, errSilent) {
				// Open MPIs that start together can remove each other's scratch folder.
				answers[i].Output, answers[i].Err = askHost(ctx, line, patience)
			}
			return nil
		})
	}
	return answers, errors.Join(asking.Wait(), context.Cause(ctx))
}

var errSilent = errors.New("no answer")

func askHost(ctx context.Context, line []string, patience time.Duration) (string, error) {
	if patience > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, patience, fmt.Errorf("%w within %v", errSilent, patience))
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
	return "", errors.New(firstWords(stderr.String(), status))
}

// firstWords picks the cause from a starter's long complaint: ssh or the shell
// speaks first.
func firstWords(complaint string, status int) string {
	var words []string
	inBanner := false
	for line := range strings.Lines(complaint) {
		switch line = strings.TrimSpace(line); {
		case strings.Contains(line, "Warning: "):
		case line != "" && !isRule(line):
			if words = append(words, line); !inBanner {
				return line
			}
		case len(words) > 0:
			return strings.Join(words, " ")
		default:
			inBanner = inBanner || line != ""
		}
	}
	return fmt.Sprint("exit status ", status)
}
