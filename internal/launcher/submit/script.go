package submit

import (
	_ "embed"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/rankfold/rankfold/internal/launcher/run"
	"github.com/rankfold/rankfold/internal/launcher/shell"
)

//go:embed script.tmpl
var scriptTemplate string

// script returns the job's batch script. The exported methods below are for its template.
func (j *job) script() (string, error) {
	script := template.Must(template.New("script").Funcs(template.FuncMap{"quote": shell.Join}).Parse(scriptTemplate))
	var text strings.Builder
	err := script.Execute(&text, j)
	return text.String(), err
}

// IsRequeued reports whether the job can go on after its time is up.
func (j *job) IsRequeued() bool {
	return j.Command == "run" && j.Requeues > 0 && j.Args.Has("--checkpoint")
}

// Warning is how long before its end the job is told to save.
func (j *job) Warning() time.Duration {
	return min(max(time.Duration(j.Time)/20, time.Minute), 5*time.Minute).Truncate(time.Minute)
}

func (j *job) UntilWarning() time.Duration { return time.Duration(j.Time) - j.Warning() }

func (j *job) Cores() int        { return max(j.CoresPerNode, j.RanksPerNode) }
func (j *job) CoresPerRank() int { return j.Cores() / j.RanksPerNode }
func (j *job) AllCores() int     { return j.Cores() * j.Nodes }

// Megabytes is the memory of each node, or 0.
func (j *job) Megabytes() int64 { return int64(j.MemoryPerNode >> 20) }

// PrintsResults reports whether the job's results go to standard output.
func (j *job) PrintsResults() bool { return j.Command == "run" && !j.Args.Has(run.OutputFlags...) }

var variable = regexp.MustCompile(`^\$([A-Za-z_]\w*)$`)

// ScratchText is the spill folder, as shell text.
func (j *job) ScratchText() string {
	if name := variable.FindStringSubmatch(j.Scratch); name != nil {
		return "${" + name[1] + ":?}"
	}
	if j.Scratch == "" {
		return j.System.scratch
	}
	return shell.Quote(j.Scratch)
}
