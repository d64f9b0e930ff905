#include "textflag.h"

// func prefetchAround(token *uint32, before int, stops *byte)
TEXT ·prefetchAround(SB), NOSPLIT, $0-24
	MOVQ       token+0(FP), AX
	MOVQ       before+8(FP), BX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	NEGQ       BX
	PREFETCHT0 (AX)(BX*4)
	MOVQ       stops+16(FP), AX
	PREFETCHT0 (AX)
	RET
