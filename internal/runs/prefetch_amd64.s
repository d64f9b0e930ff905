#include "textflag.h"

// func Prefetch(data []byte, offset int)
TEXT ·Prefetch(SB), NOSPLIT, $0-32
	MOVQ data_base+0(FP), AX
	ADDQ offset+24(FP), AX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	PREFETCHT0 128(AX)
	RET
