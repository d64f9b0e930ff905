package scale

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/launcher/launch"
	"github.com/rankfold/rankfold/internal/launcher/shell"
	"github.com/rankfold/rankfold/internal/report/chart"
)

func (e *experiment) page(figures []figure) []byte {
	kind := "Strong scaling"
	if e.Weak {
		kind = "Weak scaling"
	}
	page := chart.NewPage(kind + " of " + filepath.Base(e.cluster.Program.Path) + " " + e.Args[0])
	page.Paragraph(e.headline())
	var charts []chart.SVG
	for _, figure := range figures {
		charts = append(charts, figure.svg)
	}
	page.Charts(charts...)

	page.Heading("Results")
	page.Table([]string{"ranks", "hosts", "threads", "input", "runs", "seconds", "speed-up", "efficiency", "imbalance", ""}, e.resultRows())
	page.Heading("Method")
	page.Code(shell.Join(append([]string{filepath.Base(os.Args[0])}, os.Args[1:]...)...))
	page.Paragraph(e.method())
	page.Heading("Machine")
	page.Table([]string{"hosts", "processor", "cores", "memory", "system"}, e.machineRows())
	first := e.settings[0].runs[0]
	page.Paragraph(fmt.Sprintf("rankfold %s, %s. Started on %s.", first.Version, first.MPI, e.started.UTC().Format("2 January 2006 at 15:04 UTC")))
	return page.Bytes()
}

func (e *experiment) headline() string {
	measured, runs := e.measured(), 0
	text := fmt.Sprintf("The baseline (%v) took %.3g s.", measured[0], measured[0].spread(seconds).median)
	largest, crowded := measured[0], false
	for _, s := range measured {
		runs += len(s.runs)
		if s.oversubscribed {
			crowded = true
		} else {
			largest = s
		}
	}
	if largest != measured[0] {
		text += fmt.Sprintf(" With %v, the speed-up was %.2f and the efficiency %.0f%%.",
			largest, largest.rateSpread(e.speedup).median, 100*largest.rateSpread(e.efficiency).median)
	}
	text += " Marks are medians, and whiskers span all runs."
	if crowded {
		text += " Hollow marks are oversubscribed: they had more threads than cores, and say nothing about scaling."
	}
	if planned := e.Repeat * len(e.settings); runs < planned {
		text += fmt.Sprintf(" The experiment is unfinished: this is %d of its %d runs.", runs, planned)
	}
	return text
}

func (e *experiment) resultRows() (rows [][]string) {
	for _, s := range e.measured() {
		remark := ""
		if s.oversubscribed {
			remark = "oversubscribed"
		}
		rows = append(rows, []string{
			strconv.Itoa(s.ranks()), strconv.Itoa(len(s.job.Hosts)), strconv.Itoa(s.job.Threads),
			memory.Size(s.runs[0].InputBytes).String(), strconv.Itoa(len(s.runs)),
			s.spread(seconds).format(3), s.rateSpread(e.speedup).format(2), s.rateSpread(e.efficiency).format(2),
			fmt.Sprintf("%.2f", s.spread(imbalance(inputOf)).median),
			remark,
		})
	}
	return rows
}

func (e *experiment) method() string {
	sentences := []string{"The settings took turns, and each run wrote a fresh output."}
	switch {
	case e.Cache == Warm:
		sentences = append(sentences, "Each host read the input into its page cache beforehand.")
	case e.notCold:
		sentences = append(sentences, "The page cache could not be emptied, so the runs were not cold.")
	default:
		sentences = append(sentences, "Before each run the input was dropped from each host's page cache, but not from any file server's.")
	}
	if e.Weak {
		sentences = append(sentences, "The input grew with the ranks, and speed-up is the input done in a second, against the baseline's median.")
	} else {
		sentences = append(sentences, "Every run gave the same rows. Speed-up is the baseline's median time divided by the run's.")
	}
	return strings.Join(append(sentences,
		"Efficiency is speed-up divided by the growth in ranks × threads.",
		"Imbalance is the input of the busiest rank divided by the mean.",
		"Times run from rank 0's start, so they include MPI's start-up; "+tableFile+" also has the whole command's. Sizes are in powers of 1,024."), " ")
}

// machineRows has one row for each kind of host.
func (e *experiment) machineRows() (rows [][]string) {
	var machines []string
	for _, facts := range e.hosts {
		row := []string{facts.Host.String(), facts.Text("processor"), facts.Text("cores"),
			memory.Size(facts.Number("memory_kb") << 10).String(), facts.Text("system")}
		if i := slices.IndexFunc(rows, func(other []string) bool { return slices.Equal(other[1:], row[1:]) }); i >= 0 {
			rows[i][0] += ", " + row[0]
		} else {
			rows = append(rows, row)
		}
		if !slices.Contains(machines, facts.Text("machine")) {
			machines = append(machines, facts.Text("machine"))
		}
	}
	if len(machines) < len(e.hosts) {
		rows = append(rows, []string{"These hosts share the cores of " + launch.Counted(len(machines), "machine") + "."})
	}
	return rows
}
