#include "go_asm.h"
#include "textflag.h"

// func lookUpKeys(slots *slot, mask uint64, keys *slot, count int, ids *uint32) (done, kept int)
TEXT ·lookUpKeys(SB), NOSPLIT, $0-56
	MOVQ slots+0(FP), DI
	MOVQ mask+8(FP), R8
	MOVQ keys+16(FP), SI
	MOVQ count+24(FP), CX
	SHLQ $5, CX
	ADDQ SI, CX           // the end of the keys
	MOVQ ids+32(FP), R9
	XORL R10, R10

	PCALIGN $64

key:
	MOVQ       (const_lookAhead*slot__size+slot_value)(SI), AX
	ANDQ       R8, AX
	PREFETCHT0 (DI)(AX*1)
	MOVQ       slot_value(SI), AX
	VMOVDQU    (SI), X0
	MOVQ       16(SI), R13

probe:
	ANDQ   R8, AX
	VPXOR  (DI)(AX*1), X0, X1
	VPTEST X1, X1
	JNE    other
	CMPQ   R13, 16(DI)(AX*1)
	JNE    step

	// A branch, since a store whose address waited for the slot would hold up later loads.
	CMPL (slot_value+4)(DI)(AX*1), $1
	JA   stop
	JB   next
	MOVL slot_value(DI)(AX*1), BX
	MOVL BX, (R9)(R10*4)
	INCQ R10

next:
	ADDQ $slot__size, SI
	CMPQ SI, CX
	JNE  key

stop:
	SUBQ keys+16(FP), SI
	SHRQ $5, SI
	MOVQ SI, done+40(FP)
	MOVQ R10, kept+48(FP)
	RET

other:
	CMPB (DI)(AX*1), $0
	JEQ  stop

step:
	ADDQ $slot__size, AX
	JMP  probe
