package expression

import (
	"fmt"
	"strings"
)

// The explicit .rn stops the driver from fusing a product with a sum.
var ptxInstructions = map[operation]string{
	opSqrt: "sqrt.rn.f64", opRound: "cvt.rni.f64.f64", opFMA: "fma.rn.f64",
	opAdd: "add.rn.f64", opSub: "sub.rn.f64", opMul: "mul.rn.f64", opDiv: "div.rn.f64",
	opAnd: "and.b64", opOr: "or.b64", opXor: "xor.b64",
	opLess: "setp.lt.f64", opEqual: "setp.eq.f64",
	opShiftLeft: "shl.b64", opShiftRight: "shr.b64",
}

// PTX returns GPU instructions that set the register term from the register i.
func (p *Program) PTX() string {
	var code strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&code, format+";\n", args...) }
	line(".reg .b64 v<%d>", len(p.steps))
	line(".reg .pred holds")
	line("mov.b64 v%d, i", index)
	for _, v := range p.needed {
		s := p.steps[v]
		var operands string
		for _, operand := range s.operands() {
			operands += fmt.Sprintf(", v%d", operand)
		}
		switch name := ptxInstructions[s.op]; s.op {
		case opConstant:
			line("mov.b64 v%d, 0x%016X", v, s.bits)
		case opLess, opEqual:
			line("%s holds%s", name, operands)
			line("selp.b64 v%d, -1, 0, holds", v)
		case opShiftLeft, opShiftRight:
			line("%s v%d, v%d, %d", name, v, s.a, p.steps[s.b].bits)
		default:
			line("%s v%d%s", name, v, operands)
		}
	}
	line("mov.b64 term, v%d", p.result)
	return code.String()
}
