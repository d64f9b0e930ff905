package chart

import (
	"cmp"
	"math"
	"strconv"
)

// Axis describes one direction of a chart. A linear axis includes zero.
type Axis struct {
	Label string
	Log   bool
	Ticks []float64 // default: round numbers

	isTime bool               // it spans only its values
	names  map[float64]string // of values that Number would not do justice
}

func (a Axis) name(value float64) string { return cmp.Or(a.names[value], Number(value)) }

// scale maps an axis's values to positions in the image.
type scale struct {
	Axis
	low, high  float64
	start, end float64
}

func (a Axis) shows(value float64) bool {
	return !math.IsNaN(value) && !math.IsInf(value, 0) && (!a.Log || value > 0)
}

// fit returns a scale from start to end that holds all the values.
func (a Axis) fit(values []float64, start, end float64) scale {
	s := scale{Axis: a, start: start, end: end}
	if a.Log {
		s.low = math.Inf(1)
	} else if a.isTime {
		s.low, s.high = math.Inf(1), math.Inf(-1)
	}
	for _, value := range append(values, a.Ticks...) {
		if a.shows(value) {
			s.low, s.high = min(s.low, value), max(s.high, value)
		}
	}
	switch {
	case s.low < s.high:
	case a.isTime && s.low == s.high:
		s.low, s.high = s.low-1, s.high+1
	case a.Log && s.high > 0:
		s.low, s.high = s.low/2, s.high*2
	case a.Log:
		s.low, s.high = 1, 10
	default:
		s.high = 1
	}
	if len(a.Ticks) == 0 {
		s.Ticks = linearTicks(s.low, s.high)
		if a.Log {
			s.Ticks = logTicks(s.low, s.high)
		}
		s.low, s.high = s.Ticks[0], s.Ticks[len(s.Ticks)-1]
	}
	return s
}

func (s scale) at(value float64) float64 {
	share := (value - s.low) / (s.high - s.low)
	if s.Log {
		share = math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return s.start + share*(s.end-s.start)
}

func linearTicks(low, high float64) (ticks []float64) {
	rough := (high - low) / 6
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	for i := math.Floor(low / step); i <= math.Ceil(high/step-1e-9); i++ {
		ticks = append(ticks, i*step)
	}
	return ticks
}

func logTicks(low, high float64) (ticks []float64) {
	factors := []float64{1}
	if high/low < 200 {
		factors = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(low)); ; power++ {
		for _, factor := range factors {
			tick := factor * math.Pow(10, power)
			if tick <= low {
				ticks = ticks[:0]
			}
			ticks = append(ticks, tick)
			if tick >= high {
				return ticks
			}
		}
	}
}

// Number writes a value briefly, with about three significant digits.
func Number(value float64) string {
	for _, unit := range []struct {
		from, size float64
		suffix     string
	}{{1e9, 1e9, "G"}, {1e6, 1e6, "M"}, {1e4, 1e3, "k"}} {
		if math.Abs(value) >= unit.from {
			return rounded(value/unit.size) + unit.suffix
		}
	}
	return rounded(value)
}

func rounded(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
