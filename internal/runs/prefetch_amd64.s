#include "textflag.h"

// func Prefetch(data []byte, offset int)
TEXT ·Prefetch(SB), NOSPLIT, $0-32
	MOVQ data_base+0(FP), AX
	ADDQ offset+24(FP), AX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	PREFETCHT0 128(AX)
	RET

// func prefetchEach(items unsafe.Pointer, size uintptr, indexes []uint32)
TEXT ·prefetchEach(SB), NOSPLIT, $0-40
	MOVQ items+0(FP), DI
	MOVQ size+8(FP), DX
	MOVQ indexes_base+16(FP), SI
	MOVQ indexes_len+24(FP), CX
	LEAQ (SI)(CX*4), CX
	JMP  more

item:
	MOVL       (SI), AX
	IMULQ      DX, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $4, SI

more:
	CMPQ SI, CX
	JB   item
	RET
