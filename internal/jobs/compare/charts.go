package compare

import (
	"fmt"
	"math"

	"github.com/rankfold/rankfold/internal/report/chart"
)

func (c *comparison) keyWordChart(p *profile, colour int) chart.SVG {
	bars := chart.Bars{Title: p.name, Unit: "strength of the evidence (G²)", Colour: colour}
	for _, u := range p.keyWords {
		t := c.table(u)
		bars.Bars = append(bars.Bars, chart.Bar{Label: u.word, Values: []float64{t.logLikelihood()}, Note: ratio(t)})
	}
	return bars.SVG()
}

func (c *comparison) chosenChart(s *survey, chosen int) chart.SVG {
	bars := chart.Bars{Title: s.chosen[chosen], Unit: "uses in a million words"}
	for i, p := range s.profiles {
		u := p.chosen[chosen]
		values := make([]float64, i+1) // the last part has the group's colour
		values[i] = c.table(u).perMillion()
		note := fmt.Sprintf("%.1f a document", float64(u.count)/float64(p.documents))
		bars.Bars = append(bars.Bars, chart.Bar{Label: p.name, Values: values, Note: note})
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
