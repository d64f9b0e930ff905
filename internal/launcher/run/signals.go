package run

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/report"
)

// interruption is the cause of a context that a signal has ended.
type interruption struct {
	signal syscall.Signal
	again  chan struct{} // closed at a further Ctrl-C
}

func (interruption) Error() string { return "interrupted" }

// UntilSignal returns a context that ends at Ctrl-C, a hang-up, or a
// scheduler's warning. A second Ctrl-C ends a job without waiting for it to save.
func UntilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe must be an error, not death, so that the job is ended in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	handleSuspension()
	go func() {
		cause := interruption{signal: (<-signals).(syscall.Signal), again: make(chan struct{})}
		cancel(cause)
		for <-signals != syscall.SIGINT {
		}
		close(cause.again)
	}()
	return ctx
}

func secondSignal(ctx context.Context) <-chan struct{} {
	cause, _ := errors.AsType[interruption](context.Cause(ctx))
	return cause.again
}

// withOwnSignal makes a rank's log line name the signal that the launcher got,
// not the one that it sent on.
func withOwnSignal(ctx context.Context, text []byte) []byte {
	cause, interrupted := errors.AsType[interruption](context.Cause(ctx))
	line, _ := report.ParseLine(text)
	var fields map[string]any // also those that Line does not know
	if !interrupted || line.Event != report.EventStopped || json.Unmarshal(text, &fields) != nil {
		return text
	}
	own := unix.SignalName(cause.signal)
	fields["signal"], fields["message"] = own, strings.Replace(line.Message, line.Signal, own, 1)
	text, _ = json.Marshal(fields) // they came from JSON
	return append(text, '\n')
}
