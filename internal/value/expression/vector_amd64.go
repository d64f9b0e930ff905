//go:build !purego

package expression

import (
	"encoding/binary"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// A program becomes one straight run of AVX2 instructions, so that the slow
// divisions and roots overlap with the rest of the work and with the summing.
// The code computes 16 terms into Y0–Y3 and may overwrite Y4. DI points to a
// frame with a slot for each step.

const (
	groupRegisters  = 4
	lanes           = 4
	groupTerms      = lanes * groupRegisters
	scratchRegister = 4
)

type slot [groupTerms]float64

// vectorCode is a program as machine code.
type vectorCode struct {
	memory  []byte // the code, then the frame
	frame   []slot
	partial [2 * lanes]float64
}

// laneBits describes the bits of the terms that went through each lane.
type laneBits struct{ sum, inAll, inAny [lanes]uint64 }

//go:noescape
func computeTerms(code *byte, frame *slot, terms *[blockTerms]float64, bits *laneBits)

func newVectorCode(p *Program) *vectorCode {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	code := assemble(p)
	codeSize := (len(code)/os.Getpagesize() + 1) * os.Getpagesize()
	size := codeSize + len(p.steps)*int(unsafe.Sizeof(slot{}))
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	copy(memory, code)
	if unix.Mprotect(memory[:codeSize], unix.PROT_READ|unix.PROT_EXEC) != nil {
		_ = unix.Munmap(memory)
		return nil
	}
	frame := unsafe.Slice((*slot)(unsafe.Pointer(&memory[codeSize])), len(p.steps))
	for v, s := range p.steps {
		for k := range groupTerms {
			frame[v][k] = math.Float64frombits(s.bits)
		}
	}
	return &vectorCode{memory: memory, frame: frame}
}

// run fills terms, starting at i = first. If exact, partial holds a few finite
// numbers with the same sum. That is so when each lane's terms have one sign
// and exponent, as they nearly always do, and so add up as integers.
func (c *vectorCode) run(first int64, terms *[blockTerms]float64) (partial []float64, exact bool) {
	for k := range groupTerms {
		c.frame[index][k] = float64(first + int64(k))
	}
	var bits laneBits
	computeTerms(&c.memory[0], &c.frame[0], terms, &bits)
	for lane := range lanes {
		const highestSafeExponent = 0x7F0
		head := bits.inAny[lane] >> 52
		exponent := head & 0x7FF
		if head != bits.inAll[lane]>>52 || exponent > highestSafeExponent {
			return nil, false
		}
		unit, mantissas := math.Float64frombits(head<<52)*0x1p-52, bits.sum[lane]-blockTerms/lanes*((head-1)<<52)
		if exponent == 0 { // no leading 1 is implied
			unit, mantissas = math.Float64frombits(head<<52|1), bits.sum[lane]-blockTerms/lanes*(head<<52)
		}
		c.partial[2*lane] = float64(mantissas>>32<<32) * unit
		c.partial[2*lane+1] = float64(uint32(mantissas)) * unit
	}
	return c.partial[:], true
}

func (c *vectorCode) close() error { return unix.Munmap(c.memory) }

// instruction is a 256-bit VEX instruction with the 66 prefix.
type instruction struct {
	opcodeMap, w, opcode byte
	immediate            []byte
}

var (
	load  = instruction{1, 0, 0x10, nil} // VMOVUPD
	store = instruction{1, 0, 0x11, nil} // VMOVUPD

	vectorInstructions = map[operation]instruction{
		opSqrt:       {1, 0, 0x51, nil},       // VSQRTPD
		opRound:      {3, 0, 0x09, []byte{8}}, // VROUNDPD, to nearest
		opAdd:        {1, 0, 0x58, nil},       // VADDPD
		opSub:        {1, 0, 0x5C, nil},       // VSUBPD
		opMul:        {1, 0, 0x59, nil},       // VMULPD
		opDiv:        {1, 0, 0x5E, nil},       // VDIVPD
		opAnd:        {1, 0, 0x54, nil},       // VANDPD
		opOr:         {1, 0, 0x56, nil},       // VORPD
		opXor:        {1, 0, 0x57, nil},       // VXORPD
		opLess:       {1, 0, 0xC2, []byte{1}}, // VCMPLTPD
		opEqual:      {1, 0, 0xC2, []byte{0}}, // VCMPEQPD
		opShiftLeft:  {2, 1, 0x47, nil},       // VPSLLVQ
		opShiftRight: {2, 1, 0x45, nil},       // VPSRLVQ
		opFMA:        {2, 1, 0x98, nil},       // VFMADD132PD: target = target*memory + source
	}
)

type assembler struct{ code []byte }

func (a *assembler) emit(in instruction, source int, operands ...byte) {
	a.code = append(a.code, 0xC4, 0xE0|in.opcodeMap, in.w<<7|byte(15-source)<<3|0b101, in.opcode)
	a.code = append(append(a.code, operands...), in.immediate...)
}

// inPlace applies an instruction with one operand to a register.
func (a *assembler) inPlace(in instruction, register int) {
	a.emit(in, 0, 0b11_000_000|byte(register<<3|register))
}

// withSlot emits an instruction whose last operand is a quarter of v's slot.
func (a *assembler) withSlot(in instruction, target, source int, v value, quarter int) {
	const relativeToDI = 0b10_000_111
	offset := uint32(v)*uint32(unsafe.Sizeof(slot{})) + uint32(quarter)*32
	a.emit(in, source, binary.LittleEndian.AppendUint32([]byte{relativeToDI | byte(target<<3)}, offset)...)
}

// assemble keeps the latest result in registers, and stores a result only if a
// later step will read it from the frame.
func assemble(p *Program) []byte {
	var computed []value
	stored := make([]bool, len(p.steps))
	held := value(-1)
	for _, v := range p.needed {
		for k, operand := range p.steps[v].operands() {
			stored[operand] = stored[operand] || k > 0 || operand != held
		}
		if p.steps[v].op != opConstant {
			computed, held = append(computed, v), v
		}
	}

	var a assembler
	held = -1
	hold := func(v value) {
		for r := 0; r < groupRegisters && v != held; r++ {
			a.withSlot(load, r, 0, v, r)
		}
	}
	for _, v := range computed {
		s := p.steps[v]
		hold(s.a)
		for r := range groupRegisters {
			switch in := vectorInstructions[s.op]; s.op {
			case opSqrt, opRound:
				a.inPlace(in, r)
			case opFMA:
				a.withSlot(load, scratchRegister, 0, s.c, r)
				a.withSlot(in, r, scratchRegister, s.b, r)
			default:
				a.withSlot(in, r, r, s.b, r)
			}
			if stored[v] {
				a.withSlot(store, r, 0, v, r)
			}
		}
		held = v
	}
	hold(p.result)
	const ret = 0xC3
	return append(a.code, ret)
}
