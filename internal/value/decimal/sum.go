package decimal

import (
	"math"
	"math/big"
	"math/bits"
)

// Band is a range of 19 powers of ten. A number is the sum of a few terms, each
// in a band, and terms of one band add up in a fixed size. So a sum is exact,
// and the same in any order, however far apart its numbers lie. Nearly all
// numbers in real tables are one term of band 0, whose unit is 10⁻¹⁸.
type Band int8

func (b Band) unit() int { return int(b)*wordDigits - (wordDigits - 1) }

// Sum is a whole number of a band's units, in 192 bits of two's complement:
// room for 2⁶³ terms.
type Sum struct{ low, middle, high uint64 }

// Plus returns s + t.
func (s Sum) Plus(t Sum) Sum {
	low, carry := bits.Add64(s.low, t.low, 0)
	middle, carry := bits.Add64(s.middle, t.middle, carry)
	high, _ := bits.Add64(s.high, t.high, carry)
	return Sum{low, middle, high}
}

// negatedIf returns -s if mask is all ones, and s if it is zero.
func (s Sum) negatedIf(mask uint64) Sum {
	low, borrow := bits.Sub64(s.low^mask, mask, 0)
	middle, borrow := bits.Sub64(s.middle^mask, mask, borrow)
	high, _ := bits.Sub64(s.high^mask, mask, borrow)
	return Sum{low, middle, high}
}

// Terms returns how many terms n has: one for every 19 digits.
func (n *Number) Terms() int { return 1 + int(uint(len(n.tail)+wordDigits-1)/wordDigits) }

// Term returns term i of n.
func (n *Number) Term(i int) (Band, Sum) {
	digits, exponent := n.digits, n.exponent
	if i > 0 {
		end := min(i*wordDigits, len(n.tail))
		digits, _ = readDigits(0, n.tail[(i-1)*wordDigits:end])
		exponent -= end
	}
	const bias = 64 // bands below zero, to make the division round down
	place := uint(exponent + wordDigits - 1 + bias*wordDigits)
	high, low := bits.Mul64(digits, powers[place%wordDigits])
	return Band(int(place/wordDigits) - bias), Sum{low, high, 0}.negatedIf(n.sign)
}

// Total gathers the sums of all bands. Its zero value is zero.
type Total struct {
	usual Sum      // band 0
	rest  *big.Rat // the others, if any
}

// Add adds a band's sum.
func (t *Total) Add(band Band, sum Sum) {
	switch {
	case band == 0:
		t.usual = t.usual.Plus(sum)
	case t.rest == nil:
		t.rest = sum.rational(band)
	default:
		t.rest.Add(t.rest, sum.rational(band))
	}
}

// Over returns the float64 nearest to the total divided by a positive count.
func (t *Total) Over(count int64) float64 {
	const fives = 3814697265625 // 5¹⁸; the unit's 2¹⁸ is only a shift
	sign := uint64(int64(t.usual.high) >> 63)
	size := t.usual.negatedIf(sign)
	over, divisor := bits.Mul64(fives, uint64(count))
	if t.rest == nil && size.high == 0 && over == 0 {
		if size.middle|size.low == 0 {
			return 0
		}
		return math.Float64frombits(math.Float64bits(quotient(size.middle, size.low, divisor)*0x1p-18) | sign<<63)
	}
	exact := t.usual.rational(0)
	if t.rest != nil {
		exact.Add(exact, t.rest)
	}
	nearest, _ := exact.Quo(exact, big.NewRat(count, 1)).Float64()
	if nearest == 0 {
		return 0 // not -0
	}
	return nearest
}

// quotient returns the float64 nearest to a 128-bit number, which is not zero,
// over a 64-bit one.
func quotient(high, low, divisor uint64) float64 {
	// With 127 bits over 64, the quotient has 63 or 64. All that is cut off
	// below those only needs to be remembered as "more than nothing".
	exponent := bits.LeadingZeros64(divisor)
	divisor <<= exponent
	if high == 0 {
		high, low, exponent = low, 0, exponent-64
	}
	shift := bits.LeadingZeros64(high)
	high, low = high<<shift|low>>(64-shift), low<<shift
	whole, remainder := bits.Div64(high>>1, high<<63|low>>1, divisor)
	if remainder|low&1 != 0 {
		whole |= 1
	}
	return float64(whole) * math.Float64frombits(uint64(1023+exponent-shift+1)<<52)
}

func (s Sum) rational(band Band) *big.Rat {
	whole := big.NewInt(int64(s.high))
	for _, word := range [...]uint64{s.middle, s.low} {
		whole.Lsh(whole, 64).Add(whole, new(big.Int).SetUint64(word))
	}
	unit := band.unit()
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(unit, -unit))), nil)
	if unit < 0 {
		return new(big.Rat).SetFrac(whole, scale)
	}
	return new(big.Rat).SetInt(whole.Mul(whole, scale))
}
