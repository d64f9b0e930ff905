package expression

import "math"

const signBit = 1 << 63

// builder appends steps, folding constants and sharing repeated work.
type builder struct {
	steps []step
	known map[step]value
	// whole holds the values that are always integers, with a bound on their size.
	whole map[value]float64
}

func newBuilder(largestIndex float64) *builder {
	return &builder{
		steps: []step{{op: opIndex}},
		known: map[step]value{},
		whole: map[value]float64{index: largestIndex},
	}
}

func (b *builder) append(s step) value {
	if v, ok := b.known[s]; ok {
		return v
	}
	v := value(len(b.steps))
	b.steps = append(b.steps, s)
	b.known[s] = v
	return v
}

func (b *builder) bits(bits uint64) value { return b.append(step{op: opConstant, bits: bits}) }

func (b *builder) number(x float64) value {
	v := b.bits(math.Float64bits(x))
	if x == math.Trunc(x) {
		b.whole[v] = math.Abs(x)
	}
	return v
}

func (b *builder) constant(v value) (float64, bool) {
	return math.Float64frombits(b.steps[v].bits), b.steps[v].op == opConstant
}

func (b *builder) compute(s step) value {
	var inputs [3]float64
	for k, operand := range s.operands() {
		x, ok := b.constant(operand)
		if !ok {
			return b.append(s)
		}
		inputs[k] = x
	}
	return b.number(s.apply(inputs[0], inputs[1], inputs[2]))
}

// arithmetic is compute for +, - and *, which take integers to integers.
func (b *builder) arithmetic(op operation, x, y value) value {
	v := b.compute(step{op: op, a: x, b: y})
	boundX, wholeX := b.whole[x]
	boundY, wholeY := b.whole[y]
	if wholeX && wholeY {
		b.whole[v] = boundX + boundY
		if op == opMul {
			b.whole[v] = boundX * boundY
		}
	}
	return v
}

func (b *builder) add(x, y value) value    { return b.arithmetic(opAdd, x, y) }
func (b *builder) sub(x, y value) value    { return b.arithmetic(opSub, x, y) }
func (b *builder) mul(x, y value) value    { return b.arithmetic(opMul, x, y) }
func (b *builder) div(x, y value) value    { return b.compute(step{op: opDiv, a: x, b: y}) }
func (b *builder) fma(x, y, z value) value { return b.compute(step{op: opFMA, a: x, b: y, c: z}) }
func (b *builder) sqrt(x value) value      { return b.compute(step{op: opSqrt, a: x}) }
func (b *builder) round(x value) value     { return b.compute(step{op: opRound, a: x}) }
func (b *builder) and(x, y value) value    { return b.compute(step{op: opAnd, a: x, b: y}) }
func (b *builder) or(x, y value) value     { return b.compute(step{op: opOr, a: x, b: y}) }
func (b *builder) xor(x, y value) value    { return b.compute(step{op: opXor, a: x, b: y}) }
func (b *builder) less(x, y value) value   { return b.compute(step{op: opLess, a: x, b: y}) }
func (b *builder) equal(x, y value) value  { return b.compute(step{op: opEqual, a: x, b: y}) }
func (b *builder) not(x value) value       { return b.xor(x, b.bits(math.MaxUint64)) }
func (b *builder) negate(x value) value    { return b.xor(x, b.bits(signBit)) }
func (b *builder) abs(x value) value       { return b.and(x, b.bits(signBit-1)) }

func (b *builder) shift(op operation, x value, by uint64) value {
	return b.compute(step{op: op, a: x, b: b.bits(by)})
}

// choose is x where the comparison holds and y where it does not.
func (b *builder) choose(comparison, x, y value) value {
	if truth, ok := b.constant(comparison); ok {
		if truth == 0 {
			return y
		}
		return x
	}
	return b.xor(b.and(b.xor(x, y), comparison), y)
}

// needed lists the steps that result depends on, in order, without the index.
func (b *builder) needed(result value) []value {
	used := make([]bool, len(b.steps))
	used[result] = true
	for v := result; v > index; v-- {
		if used[v] {
			for _, operand := range b.steps[v].operands() {
				used[operand] = true
			}
		}
	}
	var list []value
	for v := index + 1; v <= result; v++ {
		if used[v] {
			list = append(list, v)
		}
	}
	return list
}
