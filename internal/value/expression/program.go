// Package expression compiles a formula in i and sums it over a range, exactly.
//
// A formula becomes a list of steps, each one IEEE 754 or bitwise operation.
// Plain Go, AVX2 and PTX all run the same steps, so every device computes the
// same terms, bit for bit.
package expression

import (
	"fmt"
	"math"
)

// MaxIndex bounds |i|: beyond it a float64 cannot hold every integer.
const MaxIndex = 1 << 53

// Program is a compiled formula. It is safe for concurrent use.
type Program struct {
	first  int64 // the least i
	steps  []step
	needed []value // the steps that result depends on, in order
	result value
	parts  []part
}

// value names the result of a step by the step's place in the list.
type value int

// index is the first step of every program, the variable i.
const index value = 0

type operation uint8

const (
	opIndex operation = iota
	opConstant
	opSqrt
	opRound // to the nearest integer, ties to even
	opAdd
	opSub
	opMul
	opDiv
	opAnd
	opOr
	opXor
	opLess  // all bits set if true, none if false
	opEqual // likewise
	opShiftLeft
	opShiftRight
	opFMA // a*b + c, rounded once
)

type step struct {
	op      operation
	a, b, c value
	bits    uint64 // of a constant
}

// part is a piece of the formula's text, kept to say where a term went wrong.
type part struct {
	text  string
	value value
}

func (s step) operands() []value {
	switch s.op {
	case opIndex, opConstant:
		return nil
	case opSqrt, opRound:
		return []value{s.a}
	case opFMA:
		return []value{s.a, s.b, s.c}
	default:
		return []value{s.a, s.b}
	}
}

// apply defines what each operation means.
func (s step) apply(a, b, c float64) float64 {
	x, y := math.Float64bits(a), math.Float64bits(b)
	switch s.op {
	case opConstant:
		return math.Float64frombits(s.bits)
	case opSqrt:
		return math.Sqrt(a)
	case opRound:
		return math.RoundToEven(a)
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opDiv:
		return a / b
	case opAnd:
		return math.Float64frombits(x & y)
	case opOr:
		return math.Float64frombits(x | y)
	case opXor:
		return math.Float64frombits(x ^ y)
	case opLess:
		return mask(a < b)
	case opEqual:
		return mask(a == b)
	case opShiftLeft:
		return math.Float64frombits(x << y)
	case opShiftRight:
		return math.Float64frombits(x >> y)
	case opFMA:
		return math.FMA(a, b, c)
	default:
		return a
	}
}

func mask(truth bool) float64 {
	if truth {
		return math.Float64frombits(math.MaxUint64)
	}
	return 0
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// term computes the term for i, using values as room for each step's result.
func (p *Program) term(i int64, values []float64) float64 {
	values[index] = float64(i)
	for _, v := range p.needed {
		s := &p.steps[v]
		values[v] = s.apply(values[s.a], values[s.b], values[s.c])
	}
	return values[p.result]
}

// NotFinite describes a term that is not finite. Given that the term for bad
// is one, it looks back towards the first i for where the trouble starts,
// so that the message does not depend on which thread met it first.
func (p *Program) NotFinite(bad int64) error {
	const scanned = 1 << 12
	values := make([]float64, len(p.steps))
	good := p.first - 1
	for good+1 < bad {
		next := good + 1
		if next-p.first >= scanned {
			next = good + (bad-good)/2
		}
		if isFinite(p.term(next, values)) {
			good = next
		} else {
			bad = next
		}
	}

	values[index] = float64(bad)
	for v, s := range p.steps {
		values[v] = s.apply(values[s.a], values[s.b], values[s.c])
	}
	culprit := p.parts[len(p.parts)-1]
	for _, part := range p.parts {
		if !isFinite(values[part.value]) {
			culprit = part
			break
		}
	}
	what := "infinite (a division by zero, or beyond 1.8e308)"
	if math.IsNaN(values[culprit.value]) {
		what = "not a real number"
	}
	return fmt.Errorf("the term for i = %d is not finite: %s is %s", bad, culprit.text, what)
}
