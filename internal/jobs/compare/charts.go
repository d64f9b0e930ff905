package compare

import (
	"math"

	"github.com/rankfold/rankfold/internal/report/chart"
)

// keyWordCharts returns one for each profile.
func (c *comparison) keyWordCharts(s *survey) []chart.SVG {
	var charts []chart.Bars
	for colour, p := range s.profiles {
		bars := chart.Bars{Title: p.name, Unit: "strength of the evidence (G²)"}
		for _, u := range s.keyWords[p.key] {
			bars.Bars = append(bars.Bars, chart.Bar{Label: u.word, Values: []float64{c.all.table(u).logLikelihood()}, Colour: colour})
		}
		charts = append(charts, bars)
	}
	return chart.OnOneScale(charts...)
}

func (c *comparison) chosenChart(s *survey, chosen choice) chart.SVG {
	unit := "uses in a million " + c.chosen.unit()
	var rates []float64
	for _, t := range chosen.tables {
		rates = append(rates, t.perMillion())
	}
	if s.isTimeline() {
		return chart.Trend{
			Title: chosen.name, Over: c.Input.GroupField, Unit: unit,
			Groups: namesOf(chosen.groups), Series: []chart.Course{{Name: chosen.name, Values: rates}},
		}.SVG()
	}
	bars := chart.Bars{Title: chosen.name, Unit: unit}
	for i, g := range chosen.groups {
		bars.Bars = append(bars.Bars, chart.Bar{Label: g.name, Values: rates[i : i+1], Colour: i})
	}
	return bars.SVG()
}

// pointStep is the least ratio between neighbouring points on a logarithmic axis.
const pointStep = 1.15

func zipfChart(s *survey) chart.SVG {
	lines := chart.Lines{
		Title: "Frequency against rank",
		X:     chart.Axis{Label: "the word's rank", Log: true},
		Y:     chart.Axis{Label: "uses in a million words", Log: true},
	}
	var longest, highest float64
	for _, p := range s.profiles {
		series := chart.Series{Name: p.name, Style: chart.Plain}
		rank, next := 1.0, 1.0
		for i, b := range p.spectrum {
			rate := float64(b.count) * 1e6 / float64(p.words)
			if last := rank + float64(b.words) - 1; last >= next || i == len(p.spectrum)-1 {
				series.Points = append(series.Points, chart.Point{X: rank, Y: rate}, chart.Point{X: last, Y: rate})
				next, longest, highest = last*pointStep, max(longest, last), max(highest, rate)
			}
			rank += float64(b.words)
		}
		lines.Series = append(lines.Series, series)
	}
	lines.Series = append(lines.Series, chart.Series{
		Name: "Zipf's law", Style: chart.Guide,
		Points: []chart.Point{{X: 1, Y: highest}, {X: longest, Y: highest / longest}},
	})
	return lines.SVG()
}

func vocabularyChart(s *survey) chart.SVG {
	lines := chart.Lines{Title: "Vocabulary against length", X: chart.Axis{Label: "words read"},
		Y: chart.Axis{Label: "distinct words"}}
	shortest, longest := uint64(math.MaxUint64), uint64(0)
	for _, p := range s.profiles {
		shortest, longest = min(shortest, p.words), max(longest, p.words)
	}
	lines.X.Log = longest/shortest > 20
	lines.Y.Log = lines.X.Log
	for _, p := range s.profiles {
		series := chart.Series{Name: p.name, Style: chart.Plain}
		for n := float64(p.words); n >= max(1, float64(shortest)/100); n /= pointStep {
			words := expectedVocabulary(p.spectrum, n/float64(p.words))
			series.Points = append(series.Points, chart.Point{X: n, Y: words})
		}
		lines.Series = append(lines.Series, series)
	}
	return lines.SVG()
}

// expectedVocabulary is the mean number of distinct words in a random share of a text.
func expectedVocabulary(spectrum []band, share float64) (words float64) {
	for _, b := range spectrum {
		words += float64(b.words) * (1 - math.Pow(1-share, float64(b.count)))
	}
	return words
}
