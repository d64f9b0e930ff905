#include "go_asm.h"
#include "textflag.h"

// func snappyElements(data unsafe.Pointer, at, to, limit uint, table *[256]element) (nextAt, nextTo uint)
//
// The way from one tag to the next bounds the speed. So both possible next tags are
// loaded before it is known whether this one is a literal's, and the table is off that way.
//
// SI the element, AX its tag, DI the output, BX the length, DX the source, R13 the distance.
TEXT ·snappyElements(SB), NOSPLIT, $0-56
	MOVQ    data+0(FP), R8
	MOVQ    at+8(FP), SI
	MOVQ    to+16(FP), DI
	MOVQ    limit+24(FP), R9
	MOVQ    table+32(FP), R10
	ADDQ    R8, SI
	ADDQ    R8, DI
	ADDQ    R8, R9
	LEAQ    (const_outputEnd-const_overshoot)(R8), R11
	ADDQ    $const_outputStart, R8
	MOVBLZX (SI), AX
	JMP     test
	PCALIGN $64

element:
	MOVBLZX element_length(R10)(AX*8), BX
	MOVWLZX element_distance(R10)(AX*8), CX
	MOVL    1(SI), R13
	ANDL    element_mask(R10)(AX*8), R13
	ADDQ    CX, R13
	MOVQ    DI, DX
	SUBQ    R13, DX
	CMPQ    DX, R8
	JLT     done
	MOVL    AX, R12
	SHRL    $2, R12
	LEAQ    1(SI), CX
	ANDL    $3, AX
	CMOVQEQ CX, DX
	CMOVQEQ R11, R13 // a literal overlaps nothing
	CMPL    AX, $3
	JEQ     done
	CMPQ    BX, R13
	JA      overlap
	MOVOU   (DX), X0
	MOVOU   16(DX), X1
	CMPL    BX, $32
	JA      long

store:
	MOVOU   X0, (DI)
	MOVOU   X1, 16(DI)

next:
	ADDQ    BX, DI
	TESTL   AX, AX
	LEAQ    1(SI)(AX*1), CX
	MOVBLZX 1(SI)(AX*1), AX
	MOVBLZX 2(SI)(R12*1), BX
	LEAQ    2(SI)(R12*1), SI
	CMOVLEQ BX, AX
	CMOVQNE CX, SI

test:
	CMPQ SI, R9
	JAE  done
	CMPQ DI, R11
	JB   element

done:
	SUBQ data+0(FP), SI
	SUBQ data+0(FP), DI
	MOVQ SI, nextAt+40(FP)
	MOVQ DI, nextTo+48(FP)
	RET

long:
	CMPL  BX, $const_longLiteral
	JEQ   done
	MOVOU 32(DX), X2
	MOVOU 48(DX), X3
	MOVOU X2, 32(DI)
	MOVOU X3, 48(DI)
	JMP   store

overlap:
	TESTQ R13, R13
	JZ    done
	XORL  CX, CX

	// Of a near copy only its distance is right, which doubles the pattern.
near:
	CMPQ  R13, $16
	JAE   far
	MOVOU (DX), X0
	MOVOU X0, (DI)(CX*1)
	ADDQ  R13, CX
	ADDQ  R13, R13
	CMPQ  CX, BX
	JB    near
	JMP   next

far:
	MOVOU (DX), X0
	MOVOU X0, (DI)(CX*1)
	ADDQ  $16, DX
	ADDQ  $16, CX
	CMPQ  CX, BX
	JB    far
	JMP   next
