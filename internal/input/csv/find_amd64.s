#include "textflag.h"

// MATCH leaves in mask one bit for each target among 32 bytes.
#define MATCH(offset, mask) \
	VMOVDQU   offset(SI), Y4; \
	VPCMPEQB  Y4, Y0, Y5;     \
	VPCMPEQB  Y4, Y1, Y6;     \
	VPCMPEQB  Y4, Y2, Y7;     \
	VPCMPEQB  Y4, Y3, Y4;     \
	VPOR      Y5, Y6, Y5;     \
	VPOR      Y7, Y4, Y4;     \
	VPOR      Y5, Y4, Y4;     \
	VPMOVMSKB Y4, mask

// STORE moves the lowest bit of AX to a position. With no bit left it stores
// rubbish past the count, which is cheaper than a branch.
#define STORE(offset) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   R8, BX; \
	MOVL   BX, offset(DX)

// func findAVX2(found *uint32, data *byte, size int, base, wanted uint32) (count int)
TEXT ·findAVX2(SB), NOSPLIT, $0-40
	MOVQ         found+0(FP), DI
	MOVQ         data+8(FP), SI
	MOVQ         size+16(FP), CX
	MOVL         base+24(FP), R8
	MOVL         wanted+28(FP), AX
	VMOVD        AX, X4
	VPBROADCASTB X4, Y0
	VPSRLD       $8, X4, X4
	VPBROADCASTB X4, Y1
	VPSRLD       $8, X4, X4
	VPBROADCASTB X4, Y2
	VPSRLD       $8, X4, X4
	VPBROADCASTB X4, Y3

block:
	MATCH(0, AX)
	MATCH(32, BX)
	SHLQ    $32, BX
	ORQ     BX, AX
	JZ      next
	POPCNTQ AX, BX
	MOVQ    DI, DX
	LEAQ    (DI)(BX*4), DI

eight:
	STORE(0)
	STORE(4)
	STORE(8)
	STORE(12)
	STORE(16)
	STORE(20)
	STORE(24)
	STORE(28)
	ADDQ  $32, DX
	TESTQ AX, AX
	JNZ   eight

next:
	ADDQ $64, SI
	ADDL $64, R8
	SUBQ $64, CX
	JNZ  block

	SUBQ found+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, count+32(FP)
	VZEROUPPER
	RET
