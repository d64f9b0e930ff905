//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define STRIDE Y11
#define SUM    Y12
#define ALL    Y13
#define ANY    Y14

// TAKE stores four terms, notes their bits, and moves their indexes on to the
// next group.
#define TAKE(x, offset) \
	VMOVUPD x, offset(SI)          \
	VADDPD  offset(DI), STRIDE, Y5 \
	VMOVUPD Y5, offset(DI)         \
	VPADDQ  x, SUM, SUM            \
	VPAND   x, ALL, ALL            \
	VPOR    x, ANY, ANY

// func computeTerms(code *byte, frame *slot, terms *[blockTerms]float64, bits *laneBits)
TEXT ·computeTerms(SB), NOSPLIT, $8-32
	MOVQ         code+0(FP), AX
	MOVQ         frame+8(FP), DI
	MOVQ         terms+16(FP), SI
	MOVQ         $(const_blockTerms/const_groupTerms), CX
	MOVQ         $const_groupTerms, DX
	VPXOR        SUM, SUM, SUM
	VPCMPEQQ     ALL, ALL, ALL
	VPXOR        ANY, ANY, ANY
	VCVTSI2SDQ   DX, X12, X5
	VBROADCASTSD X5, STRIDE

group:
	CALL AX
	TAKE(Y0, 0)
	TAKE(Y1, 32)
	TAKE(Y2, 64)
	TAKE(Y3, 96)
	ADDQ $128, SI
	DECQ CX
	JNZ  group

	MOVQ    bits+24(FP), DX
	VMOVDQU SUM, laneBits_sum(DX)
	VMOVDQU ALL, laneBits_inAll(DX)
	VMOVDQU ANY, laneBits_inAny(DX)
	VZEROUPPER
	RET
