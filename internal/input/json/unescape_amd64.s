#include "textflag.h"

#define VECTOR(name, low, high) \
	DATA  name<>+0(SB)/8, $low; DATA name<>+8(SB)/8, $high; \
	DATA  name<>+16(SB)/8, $low; DATA name<>+24(SB)/8, $high; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

#define REPEATED(name, byte) VECTOR(name, (byte*0x0101010101010101), (byte*0x0101010101010101))

REPEATED(x03, 0x03)
REPEATED(x05, 0x05)
REPEATED(x08, 0x08)
REPEATED(x09, 0x09)
REPEATED(x0a, 0x0a)
REPEATED(x0d, 0x0d)
REPEATED(x0f, 0x0f)
REPEATED(x20, 0x20)
REPEATED(x3f, 0x3f)
REPEATED(x40, 0x40)
REPEATED(x80, 0x80)
REPEATED(xe0, 0xe0)
REPEATED(quote, 0x22)
REPEATED(backslash, 0x5c)
REPEATED(digit0, 0x30)
REPEATED(letterA, 0x61)
REPEATED(letterD, 0x64)
REPEATED(letterU, 0x75)
VECTOR(upperHalf, 0, 0x0808080808080808)

// The bytes that may follow a backslash, and what they stand for, at the index
// that their two halves give by XOR. There is no room for \f.
VECTOR(escapeNames, 0x0000726274750022, 0x00002f0000005c6e)
VECTOR(shortNames, 0x0000726274000022, 0x00002f0000005c6e) // without u
VECTOR(escapeValues, 0x00000d0809000022, 0x00002f0000005c0a)

// STOPS marks the quotes and control characters of text.
#define STOPS(text, marks) \
	VPMINUB  x0d<>(SB), text, Y6; VPCMPEQB text, Y6, Y6; \
	VPCMPEQB quote<>(SB), text, marks; VPOR Y6, marks, marks

// HEX gives the value of each hex digit at an offset, and leaves in Y6 and Y7 how
// far the byte is above 0 and above a.
#define HEX(offset, value) \
	VMOVDQU offset(SI), value; VPSUBB digit0<>(SB), value, Y6; \
	VPOR    x20<>(SB), value, Y7; VPSUBB letterA<>(SB), Y7, Y7; \
	VPADDB  x0a<>(SB), Y7, value; VPMINUB Y6, value, value

// KEEP stores those of 16 bytes that the low 16 bits of R11 choose.
#define KEEP(bytes) \
	MOVBLZX R11, AX; MOVWLZX R11, DX; SHRQ $16, R11; POPCNTL DX, CX; SHRL $8, DX; \
	VMOVQ   (R8)(AX*8), X6; VMOVHPS (R8)(DX*8), X6, X6; VPOR upperHalf<>(SB), X6, X6; \
	VPSHUFB X6, bytes, X6; POPCNTL AX, AX; \
	VMOVQ   X6, (DI); VMOVHPS X6, (DI)(AX*1); ADDQ CX, DI

// SIMPLE replaces each backslash of text by what it stands for with the byte after
// it, which is in next. It marks in known where that byte is among the names.
#define SIMPLE(names, text, backslashes, next, known, output) \
	VPSRLW  $4, next, Y6; VPXOR next, Y6, Y6; VPAND x0f<>(SB), Y6, Y6; \
	VPSHUFB Y6, names, known; VPCMPEQB next, known, known; \
	VPSHUFB Y6, Y14, Y6; VPBLENDVB backslashes, Y6, text, output

// BITS gathers the marks of 64 bytes.
#define BITS(low, high, bits) VPMOVMSKB low, bits; VPMOVMSKB high, DX; SHLQ $32, DX; ORQ DX, bits

// func unescapeAVX2(dst, src *byte, size int, shuffles *shuffleTable) (written, read int)
//
// Each step decodes many escapes at once. It puts the UTF-8 of an escape over its
// first bytes, then squeezes out the others. Decoding never lengthens text, so the
// limit on SI also bounds DI.
//
// A wide step knows only two-byte escapes. It always takes 64 bytes, so the next need
// not wait for it. A narrow step takes up to 32, and knows \uXXXX too.
//
// One bit a byte: BX escapes' starts, R10 where to stop, R11 bytes to drop, R12 where
// the next narrow step starts. R13 is 1 if a wide step starts inside an escape.
TEXT ·unescapeAVX2(SB), NOSPLIT, $0-48
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	MOVQ    size+16(FP), R9
	MOVQ    shuffles+24(FP), R8
	ADDQ    SI, R9
	XORL    R13, R13
	VMOVDQU shortNames<>(SB), Y13
	VMOVDQU escapeValues<>(SB), Y14

wide:
	CMPQ      SI, R9
	JAE       full
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPCMPEQB  backslash<>(SB), Y0, Y2
	VPCMPEQB  backslash<>(SB), Y1, Y4
	STOPS(Y0, Y3)
	STOPS(Y1, Y5)
	BITS(Y2, Y4, BX)
	BITS(Y3, Y5, R10)
	MOVQ      BX, AX
	ORQ       R10, AX
	ORQ       R13, AX
	JNZ       wideEscapes
	VMOVDQU   Y0, (DI)
	VMOVDQU   Y1, 32(DI)
	ADDQ      $64, SI
	ADDQ      $64, DI
	JMP       wide

wideEscapes:
	// In a row of backslashes every other one starts an escape. The borrow of a
	// subtraction runs through each row, and tells which.
	ANDNQ     BX, R13, BX
	MOVQ      $0xaaaaaaaaaaaaaaaa, CX
	LEAQ      (BX)(BX*1), AX
	ORQ       CX, AX
	SUBQ      BX, AX
	XORQ      CX, AX
	ANDQ      AX, BX
	LEAQ      (R13)(BX*2), R11
	MOVQ      BX, R13
	SHRQ      $63, R13

	VMOVDQU   1(SI), Y7
	VMOVDQU   33(SI), Y8
	SIMPLE(Y13, Y0, Y2, Y7, Y3, Y0)
	SIMPLE(Y13, Y1, Y4, Y8, Y5, Y1)
	BITS(Y3, Y5, AX)
	ANDNQ     BX, AX, AX
	ANDNQ     R10, R11, R10
	ORQ       AX, R10
	TZCNTQ    R10, R12
	NOTQ      R11
	BZHIQ     R12, R11, R11
	VEXTRACTI128 $1, Y0, X2
	VEXTRACTI128 $1, Y1, X3
	KEEP(X0)
	KEEP(X2)
	KEEP(X1)
	KEEP(X3)
	ADDQ      $64, SI
	TESTQ     R10, R10
	JZ        wide
	LEAQ      -64(SI)(R12*1), SI
	XORL      R13, R13
	CMPB      (SI), $0x5c
	JNE       done

narrow:
	CMPQ      SI, R9
	JAE       done
	VMOVDQU   (SI), Y0
	VPCMPEQB  backslash<>(SB), Y0, Y2
	STOPS(Y0, Y3)

	// The step ends after the first \\, so up to there every backslash that
	// follows no other starts an escape. It ends before one that may not fit.
	VPMOVMSKB Y2, AX
	LEAQ      (AX)(AX*1), DX
	ANDNQ     AX, DX, BX
	ANDQ      DX, AX
	MOVL      $0xf8000000, R12
	ANDL      BX, R12
	MOVL      AX, AX
	ADDQ      AX, AX
	ORQ       AX, R12
	BTSQ      $32, R12

	VMOVDQU   1(SI), Y1
	VMOVDQU   escapeNames<>(SB), Y7
	SIMPLE(Y7, Y0, Y2, Y1, Y5, Y8) // Y8 is the output
	VPMOVMSKB Y5, AX

	LEAQ      (BX)(BX*1), R11
	VPMOVMSKB Y3, R10
	ANDNQ     R10, R11, R10
	ANDNQ     BX, AX, AX
	ORQ       AX, R10

	VPCMPEQB  letterU<>(SB), Y1, Y3
	VPAND     Y2, Y3, Y3
	VPMOVMSKB Y3, AX
	ANDL      AX, BX         // from here on, the starts of \uXXXX
	JZ        squeeze

	// An escape's first byte sees digit 1 in Y4, its second sees digits 2 and 3
	// in Y4 and Y5, and its third sees digits 3 and 4 there.
	HEX(3, Y5)
	HEX(2, Y4)
	VPMINUB   x09<>(SB), Y6, Y9
	VPCMPEQB  Y6, Y9, Y6
	VPMINUB   x05<>(SB), Y7, Y9
	VPCMPEQB  Y7, Y9, Y7
	VPOR      Y6, Y7, Y6
	VPMOVMSKB Y6, AX
	RORXQ     $1, AX, DX
	ANDQ      DX, AX
	RORXQ     $2, AX, DX
	ANDQ      DX, AX         // four digits follow
	VMOVDQU   x08<>(SB), Y9
	VPCMPGTB  Y4, Y9, Y9
	VPOR      x20<>(SB), Y1, Y6
	VPCMPEQB  letterD<>(SB), Y6, Y6
	VPANDN    Y6, Y9, Y6
	VPMOVMSKB Y6, DX
	SHRL      $1, DX         // a surrogate
	ANDNQ     AX, DX, AX
	ANDNQ     BX, AX, AX
	ORQ       AX, R10

	VPCMPEQB  digit0<>(SB), Y1, Y10
	VPAND     Y9, Y10, Y10   // at the second byte: it is below U+0800
	VPCMPEQB  digit0<>(SB), Y0, Y11
	VPAND     Y10, Y11, Y11  // at the third: it is below U+0080
	LEAQ      (BX)(BX*1), CX
	ANDNQ     R11, CX, R11
	IMUL3Q    $0x38, BX, AX  // the last three bytes
	ORQ       AX, R11
	VPMOVMSKB Y10, AX
	SHRL      $1, AX
	ANDL      BX, AX
	ORQ       AX, R11
	VPMOVMSKB Y11, AX
	SHRL      $1, AX
	ANDL      CX, AX
	ORQ       AX, R11

	VPOR       xe0<>(SB), Y4, Y6
	VPBLENDVB  Y3, Y6, Y8, Y8
	VPERM2I128 $0x08, Y3, Y3, Y12
	VPADDB     Y4, Y4, Y4
	VPADDB     Y4, Y4, Y4
	VPSRLW     $2, Y5, Y6
	VPAND      x03<>(SB), Y6, Y6
	VPAND      x40<>(SB), Y10, Y10
	VPOR       x80<>(SB), Y10, Y10
	VPOR       Y4, Y6, Y6
	VPOR       Y10, Y6, Y6
	VPALIGNR   $15, Y12, Y3, Y7
	VPBLENDVB  Y7, Y6, Y8, Y8
	VPADDB     Y4, Y4, Y4
	VPADDB     Y4, Y4, Y4
	VPOR       Y5, Y4, Y4
	VPAND      x3f<>(SB), Y4, Y6
	VPOR       x80<>(SB), Y6, Y6
	VPBLENDVB  Y11, Y4, Y6, Y6
	VPALIGNR   $14, Y12, Y3, Y7
	VPBLENDVB  Y7, Y6, Y8, Y8

squeeze:
	ORQ          R12, R10
	TZCNTQ       R12, R12
	TZCNTQ       R10, R10
	NOTQ         R11
	BZHIQ        R10, R11, R11
	VEXTRACTI128 $1, Y8, X9
	KEEP(X8)
	KEEP(X9)
	CMPQ         R10, R12
	JB           stopped
	ADDQ         R12, SI
	TESTL        BX, BX
	JNZ          narrow
	JMP          wide

full:
	MOVQ R13, R10

stopped:
	ADDQ R10, SI

done:
	VZEROUPPER
	SUBQ dst+0(FP), DI
	SUBQ src+8(FP), SI
	MOVQ DI, written+32(FP)
	MOVQ SI, read+40(FP)
	RET
