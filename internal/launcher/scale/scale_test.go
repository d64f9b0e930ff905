package scale

import (
	"math"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/launcher/run"
	"github.com/rankfold/rankfold/internal/report"
)

// finished returns an experiment on one host whose settings took these times.
func finished(t *testing.T, given options, times ...[]float64) *experiment {
	settings, err := given.plan(run.Hosts{{Ranks: 1}})
	if err != nil || len(settings) != len(times) {
		t.Fatal(settings, err)
	}
	for i, s := range settings {
		for _, seconds := range times[i] {
			s.runs = append(s.runs, trial{Report: report.Report{Seconds: seconds}})
		}
	}
	return &experiment{options: given, settings: settings}
}

func TestSpeedupIsTheRatioOfMedianTimes(t *testing.T) {
	e := finished(t, options{Ranks: []int{1, 4}}, []float64{6, 10}, []float64{1, 7})
	for i, want := range []struct{ speedup, efficiency float64 }{{1, 1}, {2, 0.5}} {
		speedup, efficiency := e.settings[i].rateSpread(e.speedup), e.settings[i].rateSpread(e.efficiency)
		if math.Abs(speedup.Median-want.speedup) > 1e-9 || math.Abs(efficiency.Median-want.efficiency) > 1e-9 || speedup.Low >= speedup.High {
			t.Errorf("%v: speed-up %v, efficiency %v", e.settings[i], speedup, efficiency)
		}
	}
}

func TestPhasesAddUpToTheMedianTime(t *testing.T) {
	s := finished(t, options{Ranks: []int{1}}, []float64{4, 9, 5}).settings[0]
	for i, mapping := range []float64{3.5, 2, 1} {
		s.runs[i].PerRank = []report.Rank{{Phases: map[string]float64{report.PhaseMap: mapping}}}
	}
	if mapping, rest := s.inMedianRun(phaseSeconds(report.PhaseMap)), s.inMedianRun(startUp); mapping != 1 || rest != 4 {
		t.Errorf("map took %v s, and the rest %v", mapping, rest)
	}
}

func TestImbalanceIsShownWhereThereWereCoresEnough(t *testing.T) {
	second := []float64{1}
	e := finished(t, options{Ranks: []int{1, 2, 4}}, second, second, second)
	e.settings[2].oversubscribed = true
	if got := e.widest().ranks(); got != 2 {
		t.Errorf("it is shown for %d ranks", got)
	}
}

func TestThePageSaysWhenASpeedupMayBeNoise(t *testing.T) {
	for slowest, isNoise := range map[float64]bool{3: false, 5: true} {
		e := finished(t, options{Ranks: []int{1, 2}, Repeat: 2}, []float64{4, 8}, []float64{2, slowest})
		e.runner, e.Args = new(run.Runner), []string{"count"}
		page, err := e.page(nil)
		if err != nil || strings.Contains(string(page), "may be noise") != isNoise {
			t.Errorf("%v\n%s", err, page)
		}
	}
}

func TestEachThreadCountHasItsIdealInWeakScaling(t *testing.T) {
	for weak, want := range map[bool]int{false: 1, true: 2} {
		second := []float64{1}
		e := finished(t, options{Ranks: []int{1, 2}, Threads: []int{1, 2}, Weak: weak}, second, second, second, second)
		const curves = 2
		if got := strings.Count(string(e.charts()[0].SVG), "<polyline") - curves; got != want {
			t.Errorf("weak %v: %d ideal lines, want %d", weak, got, want)
		}
	}
}
