#include "textflag.h"

// By the number of places, what makes a number's digits a decimal.Fixed.
DATA scales<>+0(SB)/4, $100000000
DATA scales<>+4(SB)/4, $10000000
DATA scales<>+8(SB)/4, $1000000
DATA scales<>+12(SB)/4, $100000
DATA scales<>+16(SB)/4, $10000
DATA scales<>+20(SB)/4, $1000
DATA scales<>+24(SB)/4, $100
DATA scales<>+28(SB)/4, $10
GLOBL scales<>(SB), RODATA|NOPTR, $32

#define LANES(name, word) \
	DATA name<>+0(SB)/8, $word;  \
	DATA name<>+8(SB)/8, $word;  \
	DATA name<>+16(SB)/8, $word; \
	DATA name<>+24(SB)/8, $word; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

LANES(lowByte, 0xFF)
LANES(minus, 0x2D)
LANES(zeroDigits, 0x3030303030303030)
LANES(nines, 0x0909090909090909)
LANES(one, 1)
LANES(tens, 0x010A010A010A010A)
LANES(hundreds, 0x0001006400010064)
LANES(tenThousand, 10000)
LANES(eight, 8)
LANES(byteOnes, 0x0101010101010101)
LANES(notFixed, 0x8000000000000000)

// PAIR loads the spans of two cells, and the first eight bytes of each.
#define PAIR(spans, words) \
	VMOVQ   (BX), spans;                  \
	VPINSRQ $1, (BX)(R8*1), spans, spans; \
	MOVL    (BX), AX;                     \
	MOVL    (BX)(R8*1), DX;               \
	VMOVQ   (SI)(AX*1), words;            \
	VPINSRQ $1, (SI)(DX*1), words, words; \
	LEAQ    (BX)(R8*2), BX

// Each 64-bit lane reads one cell.
//
// func parseShortAVX2(values *decimal.Fixed, count int, data *byte, spans *Span, stride int, mark byte) (allFixed bool)
TEXT ·parseShortAVX2(SB), NOSPLIT, $0-49
	MOVQ         values+0(FP), DI
	MOVQ         count+8(FP), CX
	MOVQ         data+16(FP), SI
	MOVQ         spans+24(FP), BX
	MOVQ         stride+32(FP), R8
	SHLQ         $3, R8
	MOVBLZX      mark+40(FP), AX
	XORL         $'0', AX
	VMOVD        AX, X15
	VPBROADCASTB X15, Y15
	VPXOR        Y14, Y14, Y14
	VMOVDQU      eight<>(SB), Y13
	VMOVDQU      notFixed<>(SB), Y12
	VPCMPEQB     Y11, Y11, Y11       // the lanes in which all cells were read

four:
	PAIR(X0, X1)
	PAIR(X2, X3)
	VINSERTI128 $1, X2, Y0, Y0
	VINSERTI128 $1, X3, Y1, Y1

	// Y0 is the length, and Y2 is set for a minus sign.
	VPSLLQ   $32, Y0, Y2
	VPSUBQ   Y2, Y0, Y0
	VPSRLQ   $32, Y0, Y0
	VPAND    lowByte<>(SB), Y1, Y2
	VPCMPEQQ minus<>(SB), Y2, Y2

	// Y1 is the digits' values, without the sign, and with the last at the top.
	VPXOR   zeroDigits<>(SB), Y1, Y1
	VPSRLQ  $56, Y2, Y3
	VPANDN  Y1, Y3, Y1
	VPSUBQ  Y0, Y13, Y7 // negative if the cell is too long
	VPSLLQ  $3, Y7, Y3
	VPSLLVQ Y3, Y1, Y1

	// Y4 is set if there is no mark. Y3 covers the bytes up to the first, or all.
	VPCMPEQB Y15, Y1, Y3
	VPSUBQ   Y3, Y14, Y4
	VPAND    Y4, Y3, Y3
	VPCMPEQQ Y14, Y3, Y4
	VPSLLQ   $8, Y3, Y3
	VPSUBQ   one<>(SB), Y3, Y3

	// Y5 is the scale for the places after the mark.
	VPANDN  byteOnes<>(SB), Y3, Y5
	VPSADBW Y14, Y5, Y5
	VPERMD  scales<>(SB), Y5, Y5

	// The digits before the mark move up over it.
	VPANDN    Y3, Y4, Y3
	VPSLLQ    $8, Y1, Y6
	VPBLENDVB Y3, Y6, Y1, Y1

	// The top bit of Y0 is set if the cell fits, has a digit, and has only digits.
	VPADDQ   Y2, Y0, Y0
	VPSUBQ   Y4, Y0, Y0
	VPCMPGTQ one<>(SB), Y0, Y0
	VPSUBUSB nines<>(SB), Y1, Y6
	VPCMPEQQ Y14, Y6, Y6
	VPAND    Y6, Y0, Y0
	VPANDN   Y0, Y7, Y0
	VPAND    Y0, Y11, Y11

	VPMADDUBSW tens<>(SB), Y1, Y1
	VPMADDWD   hundreds<>(SB), Y1, Y1
	VPSRLQ     $32, Y1, Y6
	VPMULUDQ   tenThousand<>(SB), Y1, Y1
	VPADDQ     Y6, Y1, Y1
	VPMULUDQ   Y5, Y1, Y1
	VPXOR      Y2, Y1, Y1
	VPSUBQ     Y2, Y1, Y1
	VBLENDVPD  Y0, Y1, Y12, Y1
	VMOVDQU    Y1, (DI)

	ADDQ $32, DI
	SUBQ $4, CX
	JNZ  four

	VMOVMSKPD Y11, AX
	CMPL      AX, $15
	SETEQ     allFixed+48(FP)
	VZEROUPPER
	RET
