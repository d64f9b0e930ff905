package run

import (
	"context"
	_ "embed"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
)

//go:embed survey.sh
var surveyScript string

// Text returns the named fact from an answer to Survey, or "".
func (a Answer) Text(name string) string {
	_, rest, _ := strings.Cut("\n"+a.Output, "\n"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// Number returns the named fact, or 0.
func (a Answer) Number(name string) int64 {
	number, _ := strconv.ParseInt(a.Text(name), 10, 64)
	return number
}

// Size returns a fact that is given in KiB.
func (a Answer) Size(name string) memory.Size { return memory.Size(a.Number(name) << 10) }

// Survey asks each host about its hardware, the program, the spill folder and
// the given paths. survey.sh needs only a shell, since the program may be missing.
func (r *Runner) Survey(ctx context.Context, hosts Hosts, timeout time.Duration, paths ...string) ([]Answer, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	hasVersion := strconv.FormatBool(r.Program.Rankfold)
	command := []string{"/bin/sh", "-c", surveyScript, "survey", folder, r.Program.Path, hasVersion, r.Tmp}
	return r.Ask(ctx, hosts, timeout, append(command, paths...)...)
}
