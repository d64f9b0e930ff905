package attribute

// sum is a float with its rounding errors beside it, so that taking a term out
// again leaves no trace of it.
type sum struct{ high, low float64 }

func (s sum) plus(x float64) sum {
	high := s.high + x
	fromX := high - s.high
	return sum{high, s.low + ((s.high - (high - fromX)) + (x - fromX))}
}

func (s sum) without(x float64) float64 {
	s = s.plus(-x)
	return s.high + s.low
}
