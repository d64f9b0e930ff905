#include "go_asm.h"
#include "textflag.h"

// Four authors' terms. Nothing is fused, so the sums are those of the plain code.
#define LANES(offset, products, squares) \
	VMOVUPD offset(SI)(AX*1), Y11 \
	VSUBPD  Y8, Y11, Y11          \
	VMULPD  Y9, Y11, Y11          \
	VMULPD  Y10, Y11, Y12         \
	VMULPD  Y11, Y11, Y11         \
	VADDPD  Y12, products, products \
	VADDPD  Y11, squares, squares

// func measureVector(means *float64, features *feature, count int, to *angles)
TEXT ·measureVector(SB), NOSPLIT, $0-32
	MOVQ means+0(FP), SI
	MOVQ features+8(FP), BX
	MOVQ count+16(FP), CX
	MOVQ to+24(FP), DI
	VZEROALL

next:
	IMUL3Q       $(const_panelWidth*8), feature_rank(BX), AX
	VBROADCASTSD feature_mean(BX), Y8
	VBROADCASTSD feature_scale(BX), Y9
	VBROADCASTSD feature_z(BX), Y10
	LANES(0, Y0, Y4)
	LANES(32, Y1, Y5)
	LANES(64, Y2, Y6)
	LANES(96, Y3, Y7)
	ADDQ         $feature__size, BX
	DECQ         CX
	JNZ          next

	VMOVUPD Y0, angles_products+0(DI)
	VMOVUPD Y1, angles_products+32(DI)
	VMOVUPD Y2, angles_products+64(DI)
	VMOVUPD Y3, angles_products+96(DI)
	VMOVUPD Y4, angles_squares+0(DI)
	VMOVUPD Y5, angles_squares+32(DI)
	VMOVUPD Y6, angles_squares+64(DI)
	VMOVUPD Y7, angles_squares+96(DI)
	VZEROUPPER
	RET
