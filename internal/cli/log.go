package cli

import (
	"os"
	"strings"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
)

func newLog(asJSON bool) zerolog.Logger {
	if asJSON {
		return zerolog.New(os.Stderr).With().Timestamp().Logger()
	}
	return zerolog.New(report.Console{Out: os.Stderr, OneRank: cluster.Launched().Size == 1})
}

// wantsJSON looks for --log-format json in a command line that does not parse.
func wantsJSON(arguments []string) bool {
	return strings.Contains(strings.Join(arguments, "="), "--log-format=json")
}
