#include "textflag.h"

// Y7 and Y8 hold the low and the high half of a run, in every lane.
#define LOWER(offset, least) \
	VPMULLD offset(SI), Y7, Y9; \
	VPADDD  Y8, Y9, Y9;         \
	VPMINUD Y9, least, least

// func lowerBlock(least, multipliers *[blockSize]uint32, runs *uint64, count int)
TEXT ·lowerBlock(SB), NOSPLIT, $0-32
	MOVQ    least+0(FP), DI
	MOVQ    multipliers+8(FP), SI
	MOVQ    runs+16(FP), AX
	MOVQ    count+24(FP), CX
	VMOVDQU 0(DI), Y0
	VMOVDQU 32(DI), Y1
	VMOVDQU 64(DI), Y2
	VMOVDQU 96(DI), Y3
	VMOVDQU 128(DI), Y4
	VMOVDQU 160(DI), Y5
	VMOVDQU 192(DI), Y6

next:
	VPBROADCASTD 0(AX), Y7
	VPBROADCASTD 4(AX), Y8
	LOWER(0, Y0)
	LOWER(32, Y1)
	LOWER(64, Y2)
	LOWER(96, Y3)
	LOWER(128, Y4)
	LOWER(160, Y5)
	LOWER(192, Y6)
	ADDQ         $8, AX
	DECQ         CX
	JNZ          next

	VMOVDQU Y0, 0(DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VMOVDQU Y4, 128(DI)
	VMOVDQU Y5, 160(DI)
	VMOVDQU Y6, 192(DI)
	VZEROUPPER
	RET
