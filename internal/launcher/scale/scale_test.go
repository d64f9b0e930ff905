package scale

import (
	"math"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/launcher/launch"
	"github.com/rankfold/rankfold/internal/report"
)

// finished returns an experiment on one host whose settings took these times.
func finished(t *testing.T, options Options, times ...[]float64) *experiment {
	settings, err := options.plan(launch.Hosts{{Ranks: 1}})
	if err != nil || len(settings) != len(times) {
		t.Fatal(settings, err)
	}
	for i, s := range settings {
		for _, seconds := range times[i] {
			s.runs = append(s.runs, run{Report: report.Report{Seconds: seconds}})
		}
	}
	return &experiment{Options: options, settings: settings}
}

func TestSpeedupIsTheRatioOfMedianTimes(t *testing.T) {
	e := finished(t, Options{Ranks: []int{1, 4}}, []float64{6, 10}, []float64{1, 7})
	for i, want := range []struct{ speedup, efficiency float64 }{{1, 1}, {2, 0.5}} {
		speedup, efficiency := e.settings[i].rateSpread(e.speedup), e.settings[i].rateSpread(e.efficiency)
		if math.Abs(speedup.median-want.speedup) > 1e-9 || math.Abs(efficiency.median-want.efficiency) > 1e-9 || speedup.low >= speedup.high {
			t.Errorf("%v: speed-up %v, efficiency %v", e.settings[i], speedup, efficiency)
		}
	}
}

func TestEachThreadCountHasItsIdealInWeakScaling(t *testing.T) {
	for weak, want := range map[bool]int{false: 1, true: 2} {
		second := []float64{1}
		e := finished(t, Options{Ranks: []int{1, 2}, Threads: []int{1, 2}, Weak: weak}, second, second, second, second)
		const curves = 2
		if got := strings.Count(string(e.charts()[0].svg), "<polyline") - curves; got != want {
			t.Errorf("weak %v: %d ideal lines, want %d", weak, got, want)
		}
	}
}
