package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/cluster"
	"github.com/rankfold/rankfold/internal/memory"
	"github.com/rankfold/rankfold/internal/report"
)

func newLog(to io.Writer, asJSON bool) zerolog.Logger {
	if asJSON {
		return zerolog.New(to).With().Timestamp().Logger()
	}
	return zerolog.New(zerolog.ConsoleWriter{
		Out: to, NoColor: true, PartsOrder: []string{zerolog.MessageFieldName}, FormatPrepare: toSentence,
	})
}

// toSentence folds an event's level and known fields into its message.
func toSentence(event map[string]any) error {
	message := fmt.Sprint(event[zerolog.MessageFieldName])
	if message == report.ProgressMessage {
		message = describeProgress(event)
	}
	level := fmt.Sprint(event[zerolog.LevelFieldName])
	// On one machine and one rank, the place of a failure says nothing.
	if host, named := event["host"]; named && cluster.Launched().Size != 1 {
		if rank, named := event["rank"]; named {
			message = fmt.Sprintf("rank %v on %v: %s", rank, host, message)
		} else {
			message = fmt.Sprintf("on %v: %s", host, message)
		}
	}
	switch level {
	case "warn":
		message = "warning: " + message
	case "error", "debug":
		message = level + ": " + message
	}
	event[zerolog.MessageFieldName] = "rankfold: " + message
	for _, name := range []string{"host", "retry", "phase", "done_bytes", "total_bytes"} {
		delete(event, name)
	}
	if level != "debug" {
		delete(event, "rank")
	}
	return nil
}

func describeProgress(event map[string]any) string {
	var done, total memory.Size
	_, _ = fmt.Sscan(fmt.Sprint(event["done_bytes"], " ", event["total_bytes"]), (*int64)(&done), (*int64)(&total))
	switch phase := fmt.Sprint(event["phase"]); {
	case phase != report.PhaseMap:
		return phase
	case total == 0:
		return fmt.Sprintf("%s, %s", phase, done)
	default:
		return fmt.Sprintf("%s, %s of %s (%d%%)", phase, done, total, 100*done/total)
	}
}

// wantsJSON looks for --log-format json in a command line that does not parse.
func wantsJSON(arguments []string) bool {
	return slices.Contains(arguments, "--log-format=json") || strings.Contains(strings.Join(arguments, "\x00"), "--log-format\x00json")
}
