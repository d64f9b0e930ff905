package chart

import (
	"fmt"
	"math"
	"strings"
)

// Lines is a chart of series of points.
type Lines struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// Style says how a series is drawn.
type Style uint8

// The styles of a series.
const (
	Marked Style = iota // a line with a mark at each point
	Plain               // a line alone
	Guide               // a grey dashed line, for an ideal or a model
)

// Series is one named set of points, in the order in which they are joined.
type Series struct {
	Name   string // empty: not in the legend
	Style  Style
	Points []Point
}

// Point is one value. One that its axis cannot show is left out.
type Point struct {
	X, Y      float64
	Low, High float64 // the spread of Y, drawn if they differ
	Hollow    bool    // sets the mark apart
	Name      string  // shown on hovering
}

// SVG draws the chart.
func (l Lines) SVG() SVG {
	const plotHeight, left = 230, 62
	var names []string
	var xs, ys []float64
	for _, series := range l.Series {
		names = append(names, series.Name)
		for _, p := range series.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y, p.Low, p.High)
		}
	}
	c := newCanvas(l.Title)
	c.legend(names, func(i int, x, y float64) {
		c.add(`<path d="M%.1f %.1fh16" %s/>`, x-8, y, l.Series[i].stroke(i))
	})
	top, bottom := c.top+6, c.top+6+plotHeight
	x, y := l.X.fit(xs, left+12, width-margin-12), l.Y.fit(ys, bottom, top)

	for _, tick := range y.Ticks {
		c.line(left, y.at(tick), width-margin, y.at(tick), gridInk)
		c.text(left-6, y.at(tick)+4, `text-anchor="end"`, Number(tick))
	}
	c.line(left, bottom, width-margin, bottom, faintInk)
	taken := math.Inf(-1)
	for _, tick := range x.Ticks {
		c.line(x.at(tick), bottom, x.at(tick), bottom+4, faintInk)
		if half := textWidth(x.name(tick))/2 + 2; x.at(tick)-half > taken && x.at(tick)+half < width+4 {
			c.text(x.at(tick), bottom+18, `text-anchor="middle"`, x.name(tick))
			taken = x.at(tick) + half
		}
	}
	c.text((left+width-margin)/2, bottom+36, `text-anchor="middle"`, l.X.Label)
	c.text(-(top+bottom)/2, margin+4, `text-anchor="middle" transform="rotate(-90)"`, l.Y.Label)
	for i, series := range l.Series {
		series.draw(c, i, x, y)
	}
	return c.finish(bottom + 48)
}

func (s Series) stroke(index int) string {
	if s.Style == Guide {
		return `fill="none" stroke="` + faintInk + `" stroke-dasharray="4 3"`
	}
	// Once the colours are used up, dashes tell series apart.
	dashes := []string{"none", "7 3", "2 2"}[index/len(palette)%3]
	return `fill="none" stroke-width="2" stroke="` + colour(index) + `" stroke-dasharray="` + dashes + `"`
}

func (s Series) draw(c *canvas, index int, x, y scale) {
	var shown []Point
	var corners strings.Builder
	for _, p := range s.Points {
		if x.shows(p.X) && y.shows(p.Y) {
			shown = append(shown, p)
			fmt.Fprintf(&corners, "%.1f,%.1f ", x.at(p.X), y.at(p.Y))
		}
	}
	c.add(`<polyline points="%s" %s/>`, corners.String(), s.stroke(index))
	if s.Style != Marked {
		return
	}
	for _, p := range shown {
		if p.Low < p.High && y.shows(p.Low) && y.shows(p.High) {
			c.add(`<path d="M%.1f %.1fh8m-4 0V%.1fm-4 0h8" fill="none" stroke="%s"/>`,
				x.at(p.X)-4, y.at(p.Low), y.at(p.High), colour(index))
		}
		fill := colour(index)
		if p.Hollow {
			fill = "#fff"
		}
		c.add(`<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s" stroke="%s" stroke-width="1.5">`+
			`<title>%s (%s, %s)</title></circle>`,
			x.at(p.X), y.at(p.Y), fill, colour(index), escape(p.Name), escape(x.name(p.X)), Number(p.Y))
	}
}
