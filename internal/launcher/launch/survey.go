package launch

import (
	"context"
	_ "embed"
	"os"
	"strconv"
	"strings"
	"time"
)

//go:embed survey.sh
var surveyScript string

// Facts is what one host says about itself; see survey.sh.
type Facts struct {
	Host   Host
	Err    error // the host could not be asked
	values map[string]string
}

// Text returns the named fact, or "".
func (f Facts) Text(name string) string { return f.values[name] }

// Number returns the named fact, or 0.
func (f Facts) Number(name string) int64 {
	number, _ := strconv.ParseInt(f.values[name], 10, 64)
	return number
}

// Survey asks each host about its hardware, the program, the spill folder and
// the given paths. It needs only a shell there, since the program may be missing.
func (c *Cluster) Survey(ctx context.Context, hosts Hosts, patience time.Duration, paths ...string) ([]Facts, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	command := append([]string{"/bin/sh", "-c", surveyScript, "survey", folder, c.Program.Path, strconv.FormatBool(c.Program.Rankfold), c.Tmp}, paths...)
	answers, err := c.Ask(ctx, hosts, patience, command...)
	facts := make([]Facts, len(answers))
	for i, answer := range answers {
		facts[i] = Facts{Host: answer.Host, Err: answer.Err, values: map[string]string{}}
		for line := range strings.Lines(answer.Output) {
			name, value, _ := strings.Cut(line, "=")
			facts[i].values[name] = strings.TrimSpace(value)
		}
	}
	return facts, err
}
