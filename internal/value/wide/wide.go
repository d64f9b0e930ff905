// Package wide has integers of 128 bits, for sums and products of counts that must be exact.
package wide

import "math/bits"

// Uint is an unsigned integer. Its arithmetic wraps around.
type Uint struct{ High, Low uint64 }

// Product returns a × b.
func Product(a, b uint64) Uint {
	high, low := bits.Mul64(a, b)
	return Uint{high, low}
}

// Plus returns a + b.
func (a Uint) Plus(b Uint) Uint {
	low, carry := bits.Add64(a.Low, b.Low, 0)
	return Uint{a.High + b.High + carry, low}
}

// Minus returns a − b.
func (a Uint) Minus(b Uint) Uint {
	low, borrow := bits.Sub64(a.Low, b.Low, 0)
	return Uint{a.High - b.High - borrow, low}
}

// Less reports whether a < b.
func (a Uint) Less(b Uint) bool { return a.High < b.High || a.High == b.High && a.Low < b.Low }

// IsZero reports whether a is 0.
func (a Uint) IsZero() bool { return a.High|a.Low == 0 }

// Float returns a, exactly if it is below 2⁵³.
func (a Uint) Float() float64 { return float64(a.High)*0x1p64 + float64(a.Low) }
