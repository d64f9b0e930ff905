#include "textflag.h"

// func prefetchAround(token *uint32, before int)
TEXT ·prefetchAround(SB), NOSPLIT, $0-16
	MOVQ       token+0(FP), AX
	MOVQ       before+8(FP), BX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	NEGQ       BX
	PREFETCHT0 (AX)(BX*4)
	RET
