package scale

import (
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/launcher/run"
	"github.com/rankfold/rankfold/internal/launcher/shell"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/report/chart"
)

//go:embed page.html
var pageBody string

// view is what the template is given.
type view struct {
	options
	Command                 string
	Started                 time.Time
	Report                  report.Report // of the first run
	Figures                 []figure
	Results                 []*result
	Baseline, Largest       *result // Largest is nil if every other one is oversubscribed
	Runs, Planned           int
	Oversubscribed, NotCold bool
	Hardware                []hardware
	SharedMachines          string // "" if each host is a machine
}

// result sums up the runs of one setting.
type result struct {
	run.Job
	Name, Label                             string
	Input                                   memory.Size
	Runs                                    int
	Seconds, Speedup, Efficiency, Imbalance spread
	Oversubscribed                          bool
}

func (e *experiment) page(figures []figure) ([]byte, error) {
	v := view{
		options: e.options, Command: shell.Join(append([]string{filepath.Base(os.Args[0])}, os.Args[1:]...)...),
		Started: e.started, Report: e.settings[0].runs[0].Report, Figures: figures,
		Planned: e.Repeat * len(e.settings), NotCold: e.notCold,
	}
	for i, s := range e.measured() {
		v.Results = append(v.Results, &result{
			Job: s.job, Name: s.String(), Label: e.label(s),
			Input: memory.Size(s.runs[0].InputBytes), Runs: len(s.runs),
			Seconds: s.spread(seconds), Speedup: s.rateSpread(e.speedup), Efficiency: s.rateSpread(e.efficiency),
			Imbalance: s.spread(imbalance(inputOf)), Oversubscribed: s.oversubscribed,
		})
		v.Runs += len(s.runs)
		if s.oversubscribed {
			v.Oversubscribed = true
		} else if i > 0 {
			v.Largest = v.Results[i]
		}
	}
	v.Baseline = v.Results[0]
	v.addHardware(e.hosts)

	kind := "Strong scaling"
	if e.Weak {
		kind = "Weak scaling"
	}
	title := kind + " of " + filepath.Base(e.runner.Program.Path) + " " + e.Args[0]
	percent := func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
	return chart.Page(title, pageBody, v, template.FuncMap{"percent": percent})
}

// hardware is one kind of host.
type hardware struct {
	Hosts, Processor, Cores, System string
	Memory                          memory.Size
}

func (v *view) addHardware(hosts []run.Answer) {
	machines := map[string]bool{}
	for _, facts := range hosts {
		machines[facts.Text("machine")] = true
		own := hardware{
			Hosts: facts.Host.String(), Processor: facts.Text("processor"), Cores: facts.Text("cores"),
			System: facts.Text("system"), Memory: facts.Size("memory_kb"),
		}
		alike := func(other hardware) bool {
			other.Hosts = own.Hosts
			return other == own
		}
		if i := slices.IndexFunc(v.Hardware, alike); i >= 0 {
			v.Hardware[i].Hosts += ", " + own.Hosts
		} else {
			v.Hardware = append(v.Hardware, own)
		}
	}
	if len(machines) < len(hosts) {
		v.SharedMachines = run.Counted(len(machines), "machine")
	}
}
