// Package exactsum adds float64 values with no rounding at all, so that a sum
// does not depend on the order of its terms.
package exactsum

import (
	"math"
	"math/big"
)

const (
	// LimbCount is how many 32-bit digits cover every float64 and 2^63 carries.
	LimbCount = 68
	// Precision is enough bits for a big.Float to hold any such sum exactly.
	Precision = 32 * LimbCount

	lowestExponent = -1074
	// An addition changes a limb by under 2^32, so this many cannot overflow it.
	additionsBetweenCarries = 1 << 30
)

// Limbs is a fixed-point number: limb k counts units of 2^(32k-1074).
type Limbs [LimbCount]int64

// Value returns the number that the limbs add up to.
func (l *Limbs) Value() *big.Float {
	var units, limb big.Int
	for k := LimbCount - 1; k >= 0; k-- {
		units.Add(units.Lsh(&units, 32), limb.SetInt64(l[k]))
	}
	value := new(big.Float).SetPrec(Precision).SetInt(&units)
	return value.SetMantExp(value, lowestExponent)
}

// Accumulator is a running sum. The zero value is 0.
type Accumulator struct {
	limbs     Limbs
	additions int
}

// Add adds x, which must be finite.
func (a *Accumulator) Add(x float64) {
	bits := math.Float64bits(x)
	mantissa, place := bits&(1<<52-1), bits>>52&0x7FF
	if place > 0 {
		mantissa, place = mantissa|1<<52, place-1
	}
	sign := int64(bits)>>63 | 1
	k, shift := place/32, place%32
	upper := mantissa >> (32 - shift)
	a.limbs[k] += sign * int64(uint32(mantissa<<shift))
	a.limbs[k+1] += sign * int64(uint32(upper))
	a.limbs[k+2] += sign * int64(upper>>32)
	a.additions++
	if a.additions == additionsBetweenCarries {
		a.carry()
	}
}

func (a *Accumulator) carry() {
	for k := range LimbCount - 1 {
		a.limbs[k+1] += a.limbs[k] >> 32
		a.limbs[k] &= 1<<32 - 1
	}
	a.additions = 0
}

// Value returns the sum so far.
func (a *Accumulator) Value() *big.Float { return a.limbs.Value() }
