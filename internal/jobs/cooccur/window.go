package cooccur

// longestContext is the most words that may all be paired with each other. Such
// a context already holds 31 billion pairs.
const longestContext = 250_000

// heaviest is the largest weight of one pair.
const heaviest = 1 << 62

// A window says which words of a context make a pair, and what the pair weighs.
type window struct {
	reach     int  // the greatest distance
	unbounded bool // any distance: contexts are held whole
	ordered   bool
	harmonic  bool
	unit      uint64   // the weight that stands for 1
	weights   []uint64 // by distance less one
	within    []amount // within[d] is the sum of the weights up to distance d
}

// newWindow returns a window of the given reach, where 0 is any distance.
func newWindow(reach int, ordered, harmonic bool) *window {
	w := &window{reach: reach, ordered: ordered, harmonic: harmonic, unit: 1}
	if reach == 0 || reach >= longestContext {
		w.reach, w.unbounded = longestContext, true
	}
	if harmonic {
		w.unit = harmonicUnit(w.reach)
	}
	w.weights, w.within = make([]uint64, w.reach), make([]amount, w.reach+1)
	for i := range w.weights {
		w.weights[i] = w.unit
		if distance := uint64(i + 1); harmonic {
			w.weights[i] = (w.unit + distance/2) / distance
		}
		w.within[i+1] = w.within[i].Plus(amount{Low: w.weights[i]})
	}
	return w
}

// weigh returns a sum of weights as a number of pairs.
func (w *window) weigh(sum amount) float64 { return sum.Float() / float64(w.unit) }

func (w *window) bytes() int64 { return int64(8*len(w.weights) + 16*len(w.within)) }

// harmonicUnit returns a number that every distance divides, which makes
// harmonic sums exact. There is one up to a reach of 42; beyond that, weights
// are rounded to 62 binary places.
func harmonicUnit(reach int) uint64 {
	unit := uint64(1)
	for distance := uint64(2); distance <= uint64(reach); distance++ {
		factor := distance / greatestCommonDivisor(unit, distance)
		if unit > heaviest/factor {
			return heaviest
		}
		unit *= factor
	}
	return unit
}

func greatestCommonDivisor(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
