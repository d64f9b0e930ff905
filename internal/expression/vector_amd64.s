//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define STRIDE Y11
#define HIGH   Y12
#define LOW    Y13
#define LOST   Y14

// TWOSUM adds x to sum, and leaves in x what the rounding dropped.
#define TWOSUM(x, sum) \
	VADDPD  x, sum, Y5  \
	VSUBPD  sum, Y5, Y6 \
	VSUBPD  Y6, x, x    \
	VSUBPD  Y6, Y5, Y6  \
	VSUBPD  Y6, sum, Y6 \
	VADDPD  Y6, x, x    \
	VMOVAPD Y5, sum

// TAKE stores and sums four terms, and moves their indexes on to the next
// group. A term or sum that is not finite leaves a NaN in LOST.
#define TAKE(x, offset) \
	VMOVUPD x, offset(SI)          \
	VADDPD  offset(DI), STRIDE, Y5 \
	VMOVUPD Y5, offset(DI)         \
	TWOSUM(x, HIGH)                \
	TWOSUM(x, LOW)                 \
	VORPD   x, LOST, LOST

// func sumGroups(code *byte, frame *slot, terms *[blockTerms]float64, sums *laneSums)
TEXT ·sumGroups(SB), NOSPLIT, $8-32
	MOVQ         code+0(FP), AX
	MOVQ         frame+8(FP), DI
	MOVQ         terms+16(FP), SI
	MOVQ         $(const_blockTerms/const_groupTerms), CX
	MOVQ         $const_groupTerms, DX
	VXORPD       HIGH, HIGH, HIGH
	VXORPD       LOW, LOW, LOW
	VXORPD       LOST, LOST, LOST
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

	MOVQ    sums+24(FP), DX
	VMOVUPD HIGH, laneSums_partial(DX)
	VMOVUPD LOW, (laneSums_partial+32)(DX)
	VMOVUPD LOST, laneSums_lost(DX)
	VZEROUPPER
	RET
