package scale

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/launcher/run"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/report/chart"
)

// figure is a chart and its file's name.
type figure struct {
	name string
	SVG  chart.SVG
}

func (e *experiment) charts() []figure {
	baseTime := e.settings[0].spread(seconds).Median
	idealTime := func(s *setting) float64 {
		if e.Weak {
			return baseTime * float64(e.settings[0].job.Threads) / float64(s.job.Threads)
		}
		return baseTime / e.idealSpeedup(s)
	}
	speedup, timeAxis := "Speed-up", chart.Axis{Label: "seconds, log scale", Log: true}
	if e.Weak {
		speedup, timeAxis = "Scaled speed-up", chart.Axis{Label: "seconds"}
	}
	return []figure{
		{"time", e.curves("Time", timeAxis, func(s *setting) spread { return s.spread(seconds) }, idealTime)},
		{"speedup", e.curves(speedup, chart.Axis{Label: "times the baseline, log scale", Log: true},
			func(s *setting) spread { return s.rateSpread(e.speedup) }, e.idealSpeedup)},
		{"efficiency", e.curves("Parallel efficiency", chart.Axis{Label: "speed-up ÷ ideal"},
			func(s *setting) spread { return s.rateSpread(e.efficiency) }, func(*setting) float64 { return 1 })},
		{"imbalance", e.shares()},
		{"phases", e.phases()},
	}
}

// sweep is the list that the horizontal axis follows. Each value of the other
// lists gets a curve.
type sweep struct {
	label  string
	values []int
	x      func(*setting) int
}

func (e *experiment) sweeps() (along sweep, others []sweep) {
	all := []sweep{
		{"rank", e.Ranks, (*setting).ranks},
		{"host", e.Hosts, func(s *setting) int { return len(s.job.Hosts) }},
		{"thread", e.Threads, func(s *setting) int { return s.job.Threads }},
	}
	varied := slices.DeleteFunc(slices.Clone(all), func(s sweep) bool { return len(s.values) < 2 })
	if len(varied) == 0 {
		return all[0], nil
	}
	return varied[0], varied[1:]
}

func describe(s *setting, sweeps ...sweep) string {
	var parts []string
	for _, swept := range sweeps {
		parts = append(parts, run.Counted(swept.x(s), swept.label))
	}
	return strings.Join(parts, ", ")
}

// label names a setting by what the experiment varies.
func (e *experiment) label(s *setting) string {
	along, others := e.sweeps()
	return describe(s, append([]sweep{along}, others...)...)
}

func (e *experiment) curves(title string, y chart.Axis, measured func(*setting) spread,
	ideal func(*setting) float64) chart.SVG {
	along, others := e.sweeps()
	lines := chart.Lines{Title: title, X: chart.Axis{Label: along.label + "s", Log: true}, Y: y}
	position := along.x
	if len(others) > 0 && len(e.Threads) > 1 && along.label == "rank" && !e.Weak {
		// On this axis all curves have the same ideal.
		position, lines.X.Label = (*setting).cores, "ranks × threads"
	}
	if slices.ContainsFunc(e.measured(), func(s *setting) bool { return s.oversubscribed }) {
		lines.X.Label += " (hollow marks: more threads than cores)"
	}
	var ideals []chart.Point
	for _, s := range e.measured() {
		name := cmp.Or(describe(s, others...), "measured")
		i := slices.IndexFunc(lines.Series, func(series chart.Series) bool { return series.Name == name })
		if i < 0 {
			i, lines.Series = len(lines.Series), append(lines.Series, chart.Series{Name: name})
		}
		x, value := float64(position(s)), measured(s)
		lines.Series[i].Points = append(lines.Series[i].Points,
			chart.Point{X: x, Y: value.Median, Low: value.Low, High: value.High, Hollow: s.oversubscribed,
				Name: s.String()})
		if !slices.Contains(lines.X.Ticks, x) {
			lines.X.Ticks = append(lines.X.Ticks, x)
		}
		ideals = append(ideals, chart.Point{X: x, Y: ideal(s)})
	}
	slices.Sort(lines.X.Ticks)
	lines.Series = append(lines.Series, guides(ideals)...)
	return lines.SVG()
}

// guides joins the ideal points. Where curves have different ideals at one
// place, as with several thread counts, each gets a line.
func guides(ideals []chart.Point) []chart.Series {
	slices.SortStableFunc(ideals, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	ideals = slices.Compact(ideals)
	lines, line := []chart.Series{{Name: "ideal", Style: chart.Guide}}, 0
	for i, point := range ideals {
		line++
		if i == 0 || point.X != ideals[i-1].X {
			line = 0
		}
		if line == len(lines) {
			lines = append(lines, chart.Series{Style: chart.Guide})
		}
		lines[line].Points = append(lines[line].Points, point)
	}
	return lines
}

func (e *experiment) phases() chart.SVG {
	bars := chart.Bars{Title: "Time by phase", Unit: "seconds in the median run, mean over the ranks",
		Parts: slices.Concat(report.Phases, []string{"start-up"})}
	for _, s := range e.measured() {
		bar := chart.Bar{Label: e.label(s)}
		for _, phase := range report.Phases {
			bar.Values = append(bar.Values, s.inMedianRun(phaseSeconds(phase)))
		}
		bar.Values = append(bar.Values, s.inMedianRun(startUp))
		bars.Bars = append(bars.Bars, bar)
	}
	return bars.SVG()
}

// widest returns the setting with the most ranks. It is oversubscribed only if all with several are.
func (e *experiment) widest() *setting {
	settings := slices.DeleteFunc(e.measured(), func(s *setting) bool { return s.oversubscribed || s.ranks() == 1 })
	if len(settings) == 0 {
		settings = e.measured()
	}
	return slices.MaxFunc(settings, func(a, b *setting) int { return a.ranks() - b.ranks() })
}

// shares shows how evenly the widest setting divided its work.
func (e *experiment) shares() chart.SVG {
	largest := e.widest()
	lines := chart.Lines{
		Title: "Imbalance by rank, with " + largest.job.Hosts.String(),
		X:     chart.Axis{Label: "rank"}, Y: chart.Axis{Label: "share ÷ mean share"},
		Series: []chart.Series{{Name: "input read"}, {Name: "records received"}, {Name: "even", Style: chart.Guide}},
	}
	for rank := range largest.ranks() {
		for i, amount := range []func(report.Rank) float64{inputOf, receivedBy} {
			value := largest.spread(func(_ *setting, r trial) float64 { return share(r, rank, amount) })
			lines.Series[i].Points = append(lines.Series[i].Points,
				chart.Point{X: float64(rank), Y: value.Median, Low: value.Low, High: value.High,
					Hollow: largest.oversubscribed, Name: fmt.Sprint("rank ", rank)})
		}
		lines.Series[2].Points = append(lines.Series[2].Points, chart.Point{X: float64(rank), Y: 1})
		if largest.ranks() <= 16 {
			lines.X.Ticks = append(lines.X.Ticks, float64(rank))
		}
	}
	return lines.SVG()
}
