package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"
)

// Trend is a chart of values over groups that are numbers or dates, each at its own place
// on the axis. Any other group, such as (none), is left out.
type Trend struct {
	Title  string
	Over   string   // what the groups are
	Unit   string   // what the values measure
	Groups []string // in any order
	Series []Course
}

// Course is one line of a Trend.
type Course struct {
	Name   string
	Values []float64 // one for each group
}

// mostMarks is the number of points above which their marks would hide the line.
const mostMarks = 60

// IsTimeline reports whether a Trend can show two or more of the groups, and all but one.
func IsTimeline(groups []string) bool {
	placed, _ := placeGroups(groups)
	return len(placed) >= max(2, len(groups)-1)
}

// HasPlace reports whether a Trend shows a group.
func HasPlace(group string) bool {
	placed, _ := placeGroups([]string{group})
	return len(placed) > 0
}

// SVG draws the chart.
func (t Trend) SVG() SVG { return t.lines().SVG() }

func (t Trend) lines() Lines {
	placed, hasDates := placeGroups(t.Groups)
	lines := Lines{Title: t.Title, X: Axis{Label: t.Over}, Y: Axis{Label: t.Unit}}
	if len(placed) > 0 {
		lines.X = t.timeAxis(placed, hasDates)
	}
	for _, course := range t.Series {
		series := Series{Name: course.Name}
		if len(placed) > mostMarks {
			series.Style = Plain
		}
		for _, p := range placed {
			series.Points = append(series.Points, Point{X: p.at, Y: course.Values[p.group], Name: course.Name})
		}
		lines.Series = append(lines.Series, series)
	}
	return lines
}

// timeAxis has round ticks if enough of them are whole years or numbers, and else one for each group.
func (t Trend) timeAxis(placed []placedGroup, hasDates bool) Axis {
	axis := Axis{Label: t.Over, isTime: true, names: map[float64]string{}}
	low, high := placed[0].at, placed[len(placed)-1].at
	if high-low >= 3 || !hasDates && len(placed) > mostMarks && high-low > math.Abs(high)/1e9 {
		for _, tick := range linearTicks(low, high) {
			if tick >= low && tick <= high && (high-low < 3 || tick == math.Round(tick)) {
				axis.Ticks = append(axis.Ticks, tick)
				axis.names[tick] = strconv.FormatFloat(tick, 'g', 12, 64)
			}
		}
	}
	isRound := len(axis.Ticks) > 0
	for _, p := range placed {
		axis.names[p.at] = cmp.Or(axis.names[p.at], t.Groups[p.group])
		if !isRound {
			axis.Ticks = append(axis.Ticks, p.at)
		}
	}
	return axis
}

// InTimeOrder returns the indexes of the groups that a Trend shows, from left to right.
func InTimeOrder(groups []string) (indexes []int) {
	placed, _ := placeGroups(groups)
	for _, p := range placed {
		indexes = append(indexes, p.group)
	}
	return indexes
}

type placedGroup struct {
	group int
	at    float64 // a date is its year with a fraction
}

// placeGroups returns those that have a place, in its order.
func placeGroups(groups []string) (placed []placedGroup, hasDates bool) {
	const farthest = 1 << 50 // so that whole numbers, and the ticks between them, are exact
	for i, name := range groups {
		if number, err := strconv.ParseFloat(name, 64); err == nil && math.Abs(number) < farthest {
			placed = append(placed, placedGroup{i, number})
		} else if year, isDate := yearOf(name); isDate {
			placed, hasDates = append(placed, placedGroup{i, year}), true
		}
	}
	slices.SortStableFunc(placed, func(a, b placedGroup) int { return cmp.Compare(a.at, b.at) })
	return placed, hasDates
}

func yearOf(text string) (year float64, isDate bool) {
	for _, layout := range []string{"2006-01", time.DateOnly, time.DateTime, time.RFC3339} {
		if moment, err := time.Parse(layout, text); err == nil {
			start := time.Date(moment.Year(), time.January, 1, 0, 0, 0, 0, time.UTC)
			return float64(start.Year()) + moment.Sub(start).Seconds()/start.AddDate(1, 0, 0).Sub(start).Seconds(), true
		}
	}
	return 0, false
}
