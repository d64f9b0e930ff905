package chart

import (
	"cmp"
	"math"
)

// Bars is a chart of horizontal bars, each of one value or of stacked parts.
type Bars struct {
	Title  string
	Unit   string   // what the lengths measure
	Parts  []string // the names of stacked parts
	Colour int      // the first part's; Lines gives series k the colour k
	Bars   []Bar
}

// Bar is one row. Negative values reach to the left.
type Bar struct {
	Label  string
	Values []float64
	Note   string // at the bar's end; default: the sum
}

// SVG draws the chart.
func (b Bars) SVG() SVG {
	var axis Axis
	var ends []float64
	var notes []string
	labelRoom, noteRoom := 0.0, 0.0
	for _, bar := range b.Bars {
		below, above := 0.0, 0.0
		for _, value := range bar.Values {
			if axis.shows(value) {
				below, above = below+min(value, 0), above+max(value, 0)
			}
		}
		note := shorten(cmp.Or(bar.Note, Number(below+above)), width/4)
		ends, notes = append(ends, below, above), append(notes, note)
		labelRoom = max(labelRoom, min(textWidth(bar.Label), width/3))
		noteRoom = max(noteRoom, textWidth(note))
	}
	c := newCanvas(b.Title)
	c.legend(b.Parts, func(i int, x, y float64) {
		c.add(`<rect x="%.1f" y="%.1f" width="12" height="10" fill="%s"/>`, x-4, y-5, colour(b.Colour+i))
	})
	top, bottom := c.top, c.top+lineHeight*float64(len(b.Bars))+4
	x := axis.fit(ends, margin+labelRoom+8, width-margin-noteRoom)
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
			if !axis.shows(value) {
				continue
			}
			from := above
			if value < 0 {
				from = below + value
			}
			below, above = below+min(value, 0), above+max(value, 0)
			c.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="14" fill="%s"><title>%s: %s</title></rect>`,
				x.at(from), y, x.at(from+math.Abs(value))-x.at(from), colour(b.Colour+i), escape(bar.Label),
				Number(value))
		}
		c.text(x.at(above)+4, y+11, `fill="`+faintInk+`"`, notes[row])
	}
	return c.finish(bottom + 44)
}
