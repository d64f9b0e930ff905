package expression

import "math"

// x^y is spelled out in steps because math.Pow and CUDA's pow round
// differently, and neither runs on the vector units.

// integerBias, added to an integer below 2^51, leaves it in the lowest bits.
const integerBias = 3 << 51

// wide is a number held as the unevaluated sum of two, good for about 100 bits.
type wide struct{ high, low value }

// power follows C's pow, and is correctly rounded in all but rare cases.
func (b *builder) power(x, y value) value {
	if n, ok := b.constant(y); ok {
		switch {
		case n == 1:
			return x
		case n == 2:
			return b.mul(x, x)
		case n == -1:
			return b.div(b.number(1), x)
		case n == 0.5:
			return b.sqrt(x)
		case n > 2 && n <= 64 && n == math.Trunc(n):
			product := b.repeatedProduct(x, int(n))
			// After an overflow the correction is not a number.
			usable := b.less(b.abs(product.low), b.number(math.Inf(1)))
			return b.add(b.and(product.low, usable), product.high)
		}
	}

	size := b.positivePower(b.abs(x), y)
	sign := b.and(x, b.bits(signBit))
	if bound, ok := b.whole[y]; ok && bound < 1<<51 {
		odd := b.shift(opShiftLeft, b.add(y, b.number(integerBias)), 63)
		if s, ok := b.constant(sign); !ok || !math.Signbit(s) {
			odd = b.and(odd, sign)
		}
		return b.xor(odd, size)
	}
	half := b.mul(y, b.number(0.5))
	whole := b.equal(b.round(y), y)
	odd := b.and(b.not(b.equal(b.round(half), half)), whole)
	negative := b.and(b.less(x, b.number(0)), b.less(b.number(math.Inf(-1)), x))
	return b.or(b.xor(b.and(odd, sign), size), b.and(b.not(whole), negative))
}

func (b *builder) repeatedProduct(x value, n int) wide {
	if n == 1 {
		return b.widen(x)
	}
	if n%2 == 1 {
		return b.wideMul(b.repeatedProduct(x, n-1), b.widen(x))
	}
	root := b.repeatedProduct(x, n/2)
	return b.wideMul(root, root)
}

// positivePower is x^y for an x without a sign.
func (b *builder) positivePower(x, y value) value {
	zero, one, infinity := b.number(0), b.number(1), b.number(math.Inf(1))
	logarithm := b.log(x)
	ordinary := b.exp(b.wideMul(logarithm, b.widen(y)))

	rough := b.choose(b.less(x, infinity), logarithm.high, x)
	rough = b.mul(b.choose(b.equal(x, zero), b.negate(infinity), rough), y)
	extreme := b.choose(b.less(rough, zero), zero, b.mul(rough, infinity))
	result := b.choose(b.less(b.abs(rough), b.number(750)), ordinary, extreme)
	return b.choose(b.equal(x, one), one, b.choose(b.equal(y, zero), one, result))
}

// log writes x as m·2^e with m near 1, and sums the series of
// ln m = 2·atanh(s), where s = (m-1)/(m+1).
func (b *builder) log(x value) wide {
	one := b.number(1)
	subnormal := b.less(x, b.number(0x1p-1022))
	x = b.choose(subnormal, b.mul(x, b.number(0x1p54)), x)
	e := b.sub(b.or(b.shift(opShiftRight, x, 52), b.number(0x1p52)), b.number(0x1p52+1023))
	m := b.or(b.and(x, b.bits(1<<52-1)), one)
	above := b.less(b.number(math.Sqrt2), m)
	m = b.choose(above, b.mul(m, b.number(0.5)), m)
	e = b.sub(b.add(e, b.and(above, one)), b.and(subnormal, b.number(54)))

	top, bottom := b.sub(m, one), b.exactSum(m, one)
	s := b.div(top, bottom.high)
	minusS := b.negate(s)
	ratio := wide{s, b.div(b.fma(minusS, bottom.low, b.fma(minusS, bottom.high, top)), bottom.high)}
	series := b.series(b.wideMul(ratio, ratio), 15, func(k int) float64 { return float64(2*k+1) / 2 })
	return b.wideAdd(b.wideMul(b.ln2(), b.widen(e)), b.wideMul(ratio, series))
}

// exp writes x as k·ln 2 + r, and scales the series of e^r by 2^k.
func (b *builder) exp(x wide) value {
	k := b.round(b.mul(x.high, b.number(math.Log2E)))
	r := b.wideAdd(x, b.wideMul(b.ln2(), b.widen(b.negate(k))))
	series := b.series(r, 17, func(k int) float64 {
		factorial := 1.0
		for ; k > 1; k-- {
			factorial *= float64(k)
		}
		return factorial
	})
	// 2^k itself may be out of range when the result is not.
	half := b.round(b.mul(k, b.number(0.5)))
	return b.mul(b.mul(series.high, b.twoTo(half)), b.twoTo(b.sub(k, half)))
}

func (b *builder) twoTo(k value) value {
	return b.shift(opShiftLeft, b.add(k, b.number(integerBias+1023)), 52)
}

func (b *builder) ln2() wide {
	const high = 0x1.62e42fefa39efp-1
	return wide{b.number(high), b.number(math.Ln2 - high)}
}

// series sums x^k / divisor(k) for k below terms. Only the leading terms are
// large enough to need wide arithmetic.
func (b *builder) series(x wide, terms int, divisor func(k int) float64) wide {
	const leading = 4
	tail := b.number(1 / divisor(terms-1))
	for k := terms - 2; k >= leading; k-- {
		tail = b.fma(tail, x.high, b.number(1/divisor(k)))
	}
	sum := b.widen(tail)
	for k := leading - 1; k >= 0; k-- {
		d := divisor(k)
		coefficient := wide{b.number(1 / d), b.number(math.FMA(-1/d, d, 1) / d)}
		sum = b.wideAdd(b.wideMul(sum, x), coefficient)
	}
	return sum
}

func (b *builder) widen(x value) wide { return wide{x, b.number(0)} }

// exactSum is Knuth's two-sum.
func (b *builder) exactSum(x, y value) wide {
	sum := b.add(x, y)
	fromY := b.sub(sum, x)
	return wide{sum, b.add(b.sub(x, b.sub(sum, fromY)), b.sub(y, fromY))}
}

// wideAdd returns a sum whose high part is the whole, rounded.
func (b *builder) wideAdd(x, y wide) wide {
	sum := b.exactSum(x.high, y.high)
	low := b.add(b.add(sum.low, x.low), y.low)
	high := b.add(low, sum.high)
	return wide{high, b.add(b.sub(sum.high, high), low)}
}

func (b *builder) wideMul(x, y wide) wide {
	high := b.mul(x.high, y.high)
	low := b.fma(x.high, y.high, b.negate(high))
	for _, cross := range [][2]value{{x.low, y.high}, {y.low, x.high}} {
		if cross[0] != b.number(0) {
			low = b.fma(cross[0], cross[1], low)
		}
	}
	return wide{high, low}
}
