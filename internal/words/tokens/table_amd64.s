#include "go_asm.h"
#include "textflag.h"

// A mask selects the byte offset of a slot from a hash.
#define PREFETCH(key) \
	MOVQ       (key+slot_value)(SI), AX; \
	ANDQ       R8, AX;                   \
	PREFETCHT0 (DI)(AX*1)

// func prefetchSlots(slots *slot, mask uint64, keys *slot, count int)
TEXT ·prefetchSlots(SB), NOSPLIT, $0-32
	MOVQ slots+0(FP), DI
	MOVQ mask+8(FP), R8
	MOVQ keys+16(FP), SI
	MOVQ count+24(FP), CX

next:
	PREFETCH(0)
	ADDQ $slot__size, SI
	DECQ CX
	JG   next
	RET

// func countKeys(slots *slot, mask uint64, keys *slot, count int, used *uint32) (added int)
TEXT ·countKeys(SB), NOSPLIT, $0-48
	MOVQ slots+0(FP), DI
	MOVQ mask+8(FP), R8
	MOVQ keys+16(FP), SI
	MOVQ count+24(FP), CX
	SHLQ $5, CX
	ADDQ SI, CX            // the end of the keys
	MOVQ used+32(FP), R9
	XORL R10, R10

	PCALIGN $64

key:
	PREFETCH(const_lookAhead*slot__size)
	MOVQ    slot_value(SI), AX
	VMOVDQU (SI), X0
	MOVQ    16(SI), R13

	// One load of the whole slot would have to wait for the store of its count.
probe:
	ANDQ   R8, AX
	VPXOR  (DI)(AX*1), X0, X1
	VPTEST X1, X1
	JNE    other
	CMPQ   R13, 16(DI)(AX*1)
	JNE    step

found:
	INCQ slot_value(DI)(AX*1)
	ADDQ $slot__size, SI
	CMPQ SI, CX
	JNE  key
	MOVQ R10, added+40(FP)
	RET

other:
	CMPB (DI)(AX*1), $0
	JEQ  insert

step:
	ADDQ $slot__size, AX
	JMP  probe

insert:
	VMOVDQU X0, (DI)(AX*1)
	MOVQ    R13, 16(DI)(AX*1)
	MOVQ    AX, BX
	SHRQ    $5, BX
	MOVL    BX, (R9)(R10*4)
	INCQ    R10
	JMP     found
