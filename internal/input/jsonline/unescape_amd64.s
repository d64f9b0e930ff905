#include "textflag.h"

#define BROADCAST(byte, x, y) MOVL $byte, AX; VMOVD AX, x; VPBROADCASTB x, y

// DIGIT adds the hex digit at an offset to DX, and clears R12's mark if it is none.
#define DIGIT(offset) \
	MOVBLZX offset(SI), AX; MOVBLZX (R11)(AX*1), AX; \
	ANDL    AX, R12; SHLL $4, DX; ADDL AX, DX

// func unescapeAVX2(dst, src *byte, size int) (written, read int)
//
// It copies 32 bytes at a time and then steps back to the first special one.
// Decoding never lengthens text, so the limit on SI also bounds DI.
TEXT ·unescapeAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ size+16(FP), R9
	ADDQ SI, R9
	LEAQ ·simpleEscapes(SB), R10
	LEAQ ·hexDigits(SB), R11
	BROADCAST(0x22, X1, Y1)
	BROADCAST(0x5c, X2, Y2)
	BROADCAST(0x0d, X3, Y3)

copy:
	CMPQ      SI, R9
	JAE       done
	VMOVDQU   (SI), Y0
	VMOVDQU   Y0, (DI)
	VPCMPEQB  Y0, Y1, Y4
	VPCMPEQB  Y0, Y2, Y5
	VPMINUB   Y0, Y3, Y6
	VPCMPEQB  Y0, Y6, Y6
	VPOR      Y4, Y5, Y4
	VPOR      Y4, Y6, Y4
	VPMOVMSKB Y4, AX
	TESTL     AX, AX
	JNZ       special
	ADDQ      $32, SI
	ADDQ      $32, DI
	JMP       copy

special:
	TZCNTL AX, AX
	ADDQ   AX, SI
	ADDQ   AX, DI
	CMPB   (SI), $0x5c
	JNE    done

	MOVBLZX 1(SI), AX
	MOVBLZX (R10)(AX*1), DX
	TESTL   DX, DX
	JZ      notSimple
	MOVB    DX, (DI)
	ADDQ    $2, SI
	INCQ    DI
	JMP     copy

notSimple:
	CMPL AX, $0x75
	JNE  done

unicode:
	XORL  DX, DX
	MOVL  $0x10, R12
	DIGIT(2)
	DIGIT(3)
	DIGIT(4)
	DIGIT(5)
	TESTL R12, R12
	JZ    done
	SUBL  $0x11110, DX // the four marks
	CMPL  DX, $0x800
	JAE   threeBytes
	CMPL  DX, $0x80
	JB    oneByte
	MOVL  $0x1f3f, AX
	PDEPL AX, DX, DX
	ORL   $0xc080, DX
	ROLW  $8, DX
	MOVW  DX, (DI)
	ADDQ  $2, DI

	// Text that has one such escape is mostly made of them.
next:
	ADDQ $6, SI
	CMPQ SI, R9
	JAE  done
	CMPW (SI), $0x755c
	JEQ  unicode
	JMP  copy

oneByte:
	MOVB DX, (DI)
	INCQ DI
	JMP  next

threeBytes:
	LEAL   -0xd800(DX), AX
	CMPL   AX, $0x800
	JB     done
	MOVL   $0x0f3f3f00, AX
	PDEPL  AX, DX, DX
	ORL    $0xe0808000, DX
	BSWAPL DX
	MOVL   DX, (DI)
	ADDQ   $3, DI
	JMP    next

done:
	VZEROUPPER
	SUBQ dst+0(FP), DI
	SUBQ src+8(FP), SI
	MOVQ DI, written+24(FP)
	MOVQ SI, read+32(FP)
	RET
