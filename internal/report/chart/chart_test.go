package chart

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const markup = `</text><script>"&` + "\x00\xff"

func TestAnyDataGivesValidSVG(t *testing.T) {
	values := rapid.OneOf(rapid.Float64Range(-1e12, 1e12).Filter(func(v float64) bool { return math.Abs(v) > 1e-9 }),
		rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)}))
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(values, 0, 5).Draw(t, "numbers")
		axis := Axis{Label: markup, Log: rapid.Bool().Draw(t, "log")}
		series := Series{Name: markup}
		group := rapid.SampledFrom([]string{"1990", "1990.0", "-3.5", "1e308", "-1e308", "2001-02", "2001-02-03", markup})
		groups := rapid.SliceOfN(group, len(numbers), len(numbers)).Draw(t, "groups")
		for _, n := range numbers {
			series.Points = append(series.Points, Point{X: n, Y: n, Low: n / 2, High: n, Name: markup})
		}
		for _, svg := range []SVG{
			Lines{Title: markup, X: axis, Y: axis, Series: []Series{series, series}}.SVG(),
			Trend{Title: markup, Groups: groups, Series: []Course{{markup, numbers}}}.SVG(),
			Bars{Title: markup, Unit: markup, Parts: []string{markup, "b"}, Bars: []Bar{{Label: markup, Values: numbers}}}.SVG(),
		} {
			if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil {
				t.Fatal(err)
			}
			for _, bad := range []string{"NaN", "Inf", "<script", `width="-`} {
				if strings.Contains(string(svg), bad) {
					t.Fatalf("%s in\n%s", bad, svg)
				}
			}
		}
	})
}

func TestPageEscapesText(t *testing.T) {
	chart := Bars{Title: markup}.SVG()
	page, err := Page(markup, `<p>{{index . 0}}</p>{{index . 1}}`, []any{markup, chart}, nil)
	text := string(page)
	// The page and the chart have their titles twice each.
	if err != nil || strings.Contains(text, "<script") || strings.Count(text, "&lt;script&gt;") != 5 {
		t.Error(text, err)
	}
	if !strings.Contains(text, string(chart)) {
		t.Errorf("the chart is not in\n%s", text)
	}
}

func TestTicksAreRoundAndCoverTheValues(t *testing.T) {
	for _, test := range []struct {
		axis         Axis
		values, want []float64
	}{
		{Axis{}, []float64{3, 17}, []float64{0, 5, 10, 15, 20}},
		{Axis{}, []float64{-3, 4}, []float64{-4, -2, 0, 2, 4}},
		{Axis{Log: true}, []float64{3, 17}, []float64{2, 5, 10, 20}},
		{Axis{Log: true}, []float64{0, 1, 5000}, []float64{1, 10, 100, 1000, 10000}},
	} {
		if got := test.axis.fit(test.values, 0, 1).Ticks; !slices.Equal(got, test.want) {
			t.Errorf("%v: ticks %v, want %v", test.values, got, test.want)
		}
	}
}

func TestATrendRunsAlongItsGroupsInOrderOfValue(t *testing.T) {
	for _, test := range []struct{ groups, labels []string }{
		{[]string{"1990", "1790", "(none)", "2021"}, []string{"1800", "1850", "1900", "1950", "2000"}},
		{[]string{"10", "9", "11"}, []string{"9", "10", "11"}},
		{[]string{"2001-03", "2000-12", "2001-01"}, []string{"2000-12", "2001-01", "2001-03"}},
		{[]string{"2001-03-04", "1997-12-01"}, []string{"1998", "1999", "2000", "2001"}},
	} {
		lines := Trend{Groups: test.groups, Series: []Course{{Values: []float64{1, 2, 3, 4}}}}.lines()
		var labels []string
		for _, tick := range lines.X.Ticks {
			labels = append(labels, lines.X.name(tick))
		}
		points := lines.Series[0].Points
		if !IsTimeline(test.groups) || !slices.Equal(labels, test.labels) || points[0].Y != 2 || points[0].X >= points[1].X {
			t.Errorf("%q: labels %q, points %v", test.groups, labels, points)
		}
	}
	for _, groups := range [][]string{{"1990"}, {"1990", "(none)"}, {"a", "b", "1", "2"}, {"1990", "2001-02", "NaN", "inf"}} {
		if IsTimeline(groups) {
			t.Errorf("%q is no timeline", groups)
		}
	}
}
