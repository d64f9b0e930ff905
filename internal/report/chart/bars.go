package chart

import (
	"math"
)

// Bars is a chart of horizontal bars, each of one value or of stacked parts.
type Bars struct {
	Title string
	Unit  string   // what the lengths measure
	Parts []string // the names of stacked parts
	Bars  []Bar
}

// Bar is one row. Negative values reach to the left, and the sum stands at its end.
type Bar struct {
	Label  string
	Values []float64
	Colour int // the first part's; Lines gives series k the colour k
}

// extent returns how far a bar reaches to either side.
func (b Bar) extent() (below, above float64) {
	for _, value := range b.Values {
		if (Axis{}).shows(value) {
			below, above = below+min(value, 0), above+max(value, 0)
		}
	}
	return below, above
}

// SVG draws the chart.
func (b Bars) SVG() SVG { return OnOneScale(b)[0] }

// OnOneScale draws charts in which equal values have equal bars.
func OnOneScale(charts ...Bars) (drawn []SVG) {
	var ends []float64
	labelRoom, sumRoom := 0.0, 0.0
	for _, b := range charts {
		for _, bar := range b.Bars {
			below, above := bar.extent()
			ends = append(ends, below, above)
			labelRoom = max(labelRoom, min(textWidth(bar.Label), width/3))
			sumRoom = max(sumRoom, min(textWidth(Number(below+above)), width/4))
		}
	}
	x := Axis{}.fit(ends, margin+labelRoom+8, width-margin-sumRoom)
	for _, b := range charts {
		drawn = append(drawn, b.draw(x, labelRoom))
	}
	return drawn
}

func (b Bars) draw(x scale, labelRoom float64) SVG {
	c := newCanvas(b.Title)
	c.legend(b.Parts, func(i int, x, y float64) {
		c.add(`<rect x="%.1f" y="%.1f" width="12" height="10" fill="%s"/>`, x-4, y-5, colour(i))
	})
	top, bottom := c.top, c.top+lineHeight*float64(len(b.Bars))+4
	for _, tick := range x.Ticks {
		c.line(x.at(tick), top, x.at(tick), bottom, gridInk)
		c.text(x.at(tick), bottom+14, `text-anchor="middle"`, Number(tick))
	}
	c.text((x.start+x.end)/2, bottom+32, `text-anchor="middle"`, b.Unit)

	for row, bar := range b.Bars {
		y := top + lineHeight*float64(row) + 4
		c.text(x.start-8, y+11, `text-anchor="end"`, shorten(bar.Label, labelRoom))
		below, above := 0.0, 0.0
		for i, value := range bar.Values {
			if !x.shows(value) {
				continue
			}
			from := above
			if value < 0 {
				from = below + value
			}
			below, above = below+min(value, 0), above+max(value, 0)
			c.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="14" fill="%s"><title>%s: %s</title></rect>`,
				x.at(from), y, x.at(from+math.Abs(value))-x.at(from), colour(bar.Colour+i), escape(bar.Label),
				Number(value))
		}
		c.text(x.at(above)+4, y+11, `fill="`+faintInk+`"`, Number(below+above))
	}
	return c.finish(bottom + 44)
}
