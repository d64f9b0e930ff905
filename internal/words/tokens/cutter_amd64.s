#include "go_asm.h"
#include "textflag.h"

#define LOWERED (cutter_vector+vectorState_lowered)
#define ENDS    (cutter_vector+vectorState_ends)
#define SETBITS (cutter_vector+vectorState_setBits)

// The apostrophe, comma and full stop, each at the index of its low four bits.
DATA punctuation<>+0(SB)/8, $0x2700000000000001
DATA punctuation<>+8(SB)/8, $0x002E002C00000000
GLOBL punctuation<>(SB), RODATA|NOPTR, $16

// Read from offset 23-n, this keeps n+1 bytes.
DATA keyMask<>+0(SB)/8, $-1
DATA keyMask<>+8(SB)/8, $-1
DATA keyMask<>+16(SB)/8, $-1
GLOBL keyMask<>(SB), RODATA|NOPTR, $64

DATA seed<>+0(SB)/8, $0x243F6A8885A308D3
DATA seed<>+8(SB)/8, $0x13198A2E03707344
GLOBL seed<>(SB), RODATA|NOPTR, $16

#define SPLAT(value, x, y) \
	MOVL         $(value), AX; \
	VMOVD        AX, x;        \
	VPBROADCASTB x, y

// CLASSIFY sets a bit for each token byte and each punctuation mark of 32 bytes,
// and stores them lowered. A range is tested by moving its start to -128.
#define CLASSIFY(offset, bytes, tokenBits, punctuationBits) \
	VMOVDQU   offset(SI)(DX*1), bytes;       \
	VPOR      Y15, bytes, Y2;                \
	VPADDB    Y14, Y2, Y2;                   \
	VPCMPGTB  Y2, Y13, Y2;                   \
	VPADDB    Y12, bytes, Y3;                \
	VPCMPGTB  Y3, Y11, Y3;                   \
	VPOR      Y2, Y3, Y3;                    \
	VPOR      bytes, Y3, Y3;                 \
	VPMOVMSKB Y3, tokenBits;                 \
	VPSHUFB   bytes, Y10, Y3;                \
	VPCMPEQB  bytes, Y3, Y3;                 \
	VPMOVMSKB Y3, punctuationBits;           \
	VPXOR     Y3, Y3, Y3;                    \
	VPCMPGTB  (offset+1)(SI)(DX*1), Y3, Y3;  \
	VPANDN    Y2, Y3, Y2;                    \
	VPAND     Y9, Y2, Y2;                    \
	VPOR      bytes, Y2, Y2;                 \
	VMOVDQU   Y2, (LOWERED+offset)(DI)(DX*1)

// IDEOGRAPHS sets a bit at each of E4 to E9, and at each E3 before 81.
#define IDEOGRAPHS(offset, bytes, result) \
	VPSUBB    Y8, bytes, Y2;                \
	VPCMPEQB  Y8, bytes, Y3;                \
	VPCMPEQB  (offset+1)(SI)(DX*1), Y7, Y4; \
	VPAND     Y4, Y3, Y3;                   \
	VPADDB    sevenF-32(SP), Y2, Y2;        \
	VMOVDQU   sixAbove-64(SP), Y4;          \
	VPCMPGTB  Y2, Y4, Y2;                   \
	VPOR      Y2, Y3, Y3;                   \
	VPMOVMSKB Y3, result

// LIST appends the places of the low eight bits of AX to the starts at R8,
// without a branch. X6 holds the place of the lowest bit.
#define LIST \
	MOVBLZX   AX, BX;                 \
	SHRQ      $8, AX;                 \
	VPMOVZXBW SETBITS(DI)(BX*8), X2;  \
	VPADDW    X6, X2, X2;             \
	VMOVDQU   X2, (R8);               \
	POPCNTL   BX, BX;                 \
	LEAQ      (R8)(BX*2), R8;         \
	VPADDW    X5, X6, X6

// JOIN finds the starts and ends of a block's tokens. It takes the token bytes in
// AX, the punctuation in BX and the forced starts in R12, stores the ends, and
// leaves the starts in AX. Punctuation joins a token between two token bytes.
#define JOIN \
	LEAQ    (R9)(AX*2), CX;   \
	ANDQ    CX, BX;           \
	MOVBLZX 64(SI)(DX*1), CX; \
	MOVBLZX (R13)(CX*1), CX;  \
	SHLQ    $63, CX;          \
	MOVQ    AX, R9;           \
	SHRQ    $1, R9;           \
	ORQ     R9, CX;           \
	ANDQ    CX, BX;           \
	SHRQ    $62, R9;          \
	ORQ     AX, BX;           \
	LEAQ  (R10)(BX*2), CX;    \
	MOVQ  BX, R10;            \
	SHRQ  $63, R10;           \
	ANDNQ BX, CX, AX;         \
	ORQ   R12, AX;            \
	ANDNQ BX, R12, BX;        \
	ANDNQ CX, BX, CX;         \
	MOVQ  DX, BX;             \
	SHRQ  $3, BX;             \
	MOVQ  CX, ENDS(DI)(BX*1)

// func markTokens(c *cutter, text *byte, size int) (count int, unfinished bool)
TEXT ·markTokens(SB), NOSPLIT, $64-33
	MOVQ c+0(FP), DI
	MOVQ text+8(FP), SI
	LEAQ cutter_starts(DI), R8
	LEAQ ·isTokenByte(SB), R13
	XORL DX, DX                // offset of the block
	XORL R9, R9                // 1 if the byte before it is a token byte
	XORL R10, R10              // 1 if that byte is in a token

	SPLAT(0x7F, X2, Y2)
	VMOVDQU        Y2, sevenF-32(SP)
	SPLAT(0x80+6, X2, Y2)
	VMOVDQU        Y2, sixAbove-64(SP)
	SPLAT(0x20, X15, Y15)
	SPLAT(0x80-0x61, X14, Y14)
	SPLAT(0x80+26, X13, Y13)
	SPLAT(0x80-0x30, X12, Y12)
	SPLAT(0x80+10, X11, Y11)
	VBROADCASTI128 punctuation<>(SB), Y10
	VPBROADCASTB   cutter_caseBit(DI), Y9
	SPLAT(0xE3, X8, Y8)
	SPLAT(0x81, X7, Y7)
	VPXOR          X6, X6, X6
	MOVL           $8, AX
	VMOVD          AX, X5
	VPBROADCASTW   X5, X5

block:
	CLASSIFY(0, Y0, AX, BX)
	CLASSIFY(32, Y1, CX, R11)
	SHLQ $32, CX
	ORQ  CX, AX   // token bytes
	SHLQ $32, R11
	ORQ  R11, BX  // punctuation

	VPOR      Y0, Y1, Y2
	VPMOVMSKB Y2, R12
	TESTL     R12, R12
	JZ        join
	IDEOGRAPHS(0, Y0, R12)
	IDEOGRAPHS(32, Y1, CX)
	SHLQ      $32, CX
	ORQ       CX, R12     // forced starts

join:
	JOIN

	LIST; LIST; LIST; LIST; LIST; LIST; LIST; LIST

	ADDQ $64, DX
	CMPQ DX, size+16(FP)
	JB   block

	LEAQ cutter_starts(DI), AX
	SUBQ AX, R8
	SHRQ $1, R8
	MOVQ R8, count+24(FP)
	MOVB R10, unfinished+32(FP)
	VZEROUPPER
	RET

// SPACES copies 32 bytes, and sets a bit for each that is white space or zero.
#define SPACES(offset, result) \
	VMOVDQU   offset(SI)(DX*1), Y0;           \
	VMOVDQU   Y0, (LOWERED+offset)(DI)(DX*1); \
	VPADDB    Y14, Y0, Y1;                    \
	VPCMPGTB  Y1, Y13, Y1;                    \
	VPOR      Y15, Y0, Y0;                    \
	VPCMPEQB  Y15, Y0, Y0;                    \
	VPOR      Y1, Y0, Y0;                     \
	VPMOVMSKB Y0, result

// func markSpaced(c *cutter, text *byte, size int) (count int, unfinished bool)
TEXT ·markSpaced(SB), NOSPLIT, $0-33
	MOVQ c+0(FP), DI
	MOVQ text+8(FP), SI
	LEAQ cutter_starts(DI), R8
	XORL DX, DX                // offset of the block
	XORL R10, R10              // 1 if the byte before it is in a token

	SPLAT(0x20, X15, Y15)
	SPLAT(0x80-9, X14, Y14)
	SPLAT(0x80+5, X13, Y13)
	VPXOR        X6, X6, X6
	MOVL         $8, AX
	VMOVD        AX, X5
	VPBROADCASTW X5, X5

block:
	SPACES(0, BX)
	SPACES(32, CX)
	SHLQ  $32, CX
	ORQ   CX, BX
	NOTQ  BX                 // in a token
	LEAQ  (R10)(BX*2), CX    // after a byte in a token
	MOVQ  BX, R10
	SHRQ  $63, R10
	ANDNQ BX, CX, AX         // starts
	ANDNQ CX, BX, CX         // ends
	MOVQ  DX, BX
	SHRQ  $3, BX
	MOVQ  CX, ENDS(DI)(BX*1)

	LIST; LIST; LIST; LIST; LIST; LIST; LIST; LIST

	ADDQ $64, DX
	CMPQ DX, size+16(FP)
	JB   block

	LEAQ cutter_starts(DI), AX
	SUBQ AX, R8
	SHRQ $1, R8
	MOVQ R8, count+24(FP)
	MOVB R10, unfinished+32(FP)
	VZEROUPPER
	RET

// The punctuation that may join a word, and white space, each at the index of its low four bits.
DATA joiners<>+0(SB)/8, $0x2700000000220001
DATA joiners<>+8(SB)/8, $0x002E002C3B3A0000
GLOBL joiners<>(SB), RODATA|NOPTR, $16

DATA spaces<>+0(SB)/8, $0x0000000000000020
DATA spaces<>+8(SB)/8, $0x00000D0C0B0A0900
GLOBL spaces<>(SB), RODATA|NOPTR, $16

// SORT copies 32 bytes, and sets a bit for each word byte, joiner, and space or zero.
#define SORT(offset, bytes, wordBits, joinerBits, spaceBits) \
	VMOVDQU        offset(SI)(DX*1), bytes;           \
	VMOVDQU        bytes, (LOWERED+offset)(DI)(DX*1); \
	VPOR           Y15, bytes, Y2;                    \
	VBROADCASTI128 spaces<>(SB), Y4;                  \
	VPSHUFB        bytes, Y4, Y4;                     \
	VPCMPEQB       bytes, Y4, Y4;                     \
	VPCMPEQB       Y15, Y2, Y3;                       \
	VPOR           Y3, Y4, Y4;                        \
	VPMOVMSKB      Y4, spaceBits;                     \
	VPADDB         Y14, Y2, Y2;                       \
	VPCMPGTB       Y2, Y13, Y2;                       \
	VPADDB         Y12, bytes, Y3;                    \
	VPCMPGTB       Y3, Y11, Y3;                       \
	VPCMPEQB       Y9, bytes, Y4;                     \
	VPOR           Y2, Y3, Y3;                        \
	VPOR           bytes, Y4, Y4;                     \
	VPOR           Y4, Y3, Y3;                        \
	VPMOVMSKB      Y3, wordBits;                      \
	VPSHUFB        bytes, Y10, Y3;                    \
	VPCMPEQB       bytes, Y3, Y3;                     \
	VPMOVMSKB      Y3, joinerBits

// AFTER sets a bit for each byte that follows one of bits, whose last block is in previous.
#define AFTER(bits, previous, result) \
	MOVQ previous, result; \
	MOVQ bits, previous;   \
	SHRQ $63, result;      \
	LEAQ (result)(bits*2), result

// func markVerbatim(c *cutter, text *byte, size int) (count int, unfinished bool)
TEXT ·markVerbatim(SB), NOSPLIT, $80-33
	MOVQ c+0(FP), DI
	MOVQ text+8(FP), SI
	LEAQ cutter_starts(DI), R8
	XORL DX, DX                 // offset of the block
	XORL R9, R9                 // the last block's word bytes
	XORL R10, R10               // and its bytes in tokens
	MOVQ DX, ascii-72(SP)
	MOVQ DX, punctuation-80(SP)

	SPLAT(0x7F, X2, Y2)
	VMOVDQU        Y2, sevenF-32(SP)
	SPLAT(0x80+6, X2, Y2)
	VMOVDQU        Y2, sixAbove-64(SP)
	SPLAT(0x20, X15, Y15)
	SPLAT(0x80-0x61, X14, Y14)
	SPLAT(0x80+26, X13, Y13)
	SPLAT(0x80-0x30, X12, Y12)
	SPLAT(0x80+10, X11, Y11)
	VBROADCASTI128 joiners<>(SB), Y10
	SPLAT(0x5F, X9, Y9)
	SPLAT(0xE3, X8, Y8)
	SPLAT(0x81, X7, Y7)
	VPXOR          X6, X6, X6
	MOVL           $8, AX
	VMOVD          AX, X5
	VPBROADCASTW   X5, X5

block:
	SORT(0, Y0, AX, BX, R13)
	SORT(32, Y1, CX, R11, R12)
	SHLQ $32, CX
	ORQ  CX, AX   // word bytes
	SHLQ $32, R11
	ORQ  R11, BX  // joiners
	SHLQ $32, R12
	ORQ  R12, R13
	NOTQ R13      // in a token

	AFTER(AX, R9, CX)
	ANDQ    CX, BX
	MOVBLZX 64(SI)(DX*1), CX
	LEAQ    ·isWordByte(SB), R11
	MOVBLZX (R11)(CX*1), CX
	MOVQ    AX, R11
	SHRQ    $1, CX, R11
	ANDQ    R11, BX
	ORQ     BX, AX               // in a word
	ANDNQ   R13, AX, BX          // other punctuation

	VPMOVMSKB Y0, R12
	VPMOVMSKB Y1, CX
	SHLQ      $32, CX
	ORQ       CX, R12
	JZ        cut
	ANDNQ     AX, R12, AX // ASCII in a word
	IDEOGRAPHS(0, Y0, R12)
	IDEOGRAPHS(32, Y1, CX)
	SHLQ      $32, CX
	ORQ       CX, R12     // forced starts

cut:
	AFTER(AX, ascii-72(SP), CX)
	ANDQ  BX, CX
	ORQ   CX, R12
	AFTER(BX, punctuation-80(SP), CX)
	ANDQ  AX, CX
	ORQ   CX, R12
	AFTER(R13, R10, CX)
	ANDNQ CX, R12, BX
	ANDQ  R13, BX            // goes on with a token
	ANDNQ R13, BX, AX        // starts
	ANDNQ CX, BX, CX         // ends
	MOVQ  DX, BX
	SHRQ  $3, BX
	MOVQ  CX, ENDS(DI)(BX*1)

	LIST; LIST; LIST; LIST; LIST; LIST; LIST; LIST

	ADDQ $64, DX
	CMPQ DX, size+16(FP)
	JB   block

	LEAQ cutter_starts(DI), AX
	SUBQ AX, R8
	SHRQ $1, R8
	MOVQ R8, count+24(FP)
	SHRQ $63, R10
	MOVB R10, unfinished+32(FP)
	VZEROUPPER
	RET

// HASH leaves in X0 the hash of the key in Y0. X15 holds the seed.
#define HASH \
	VEXTRACTI128 $1, Y0, X1;  \
	VPXOR        X15, X0, X0; \
	VAESENC      X1, X0, X0;  \
	VAESENC      X15, X0, X0; \
	VAESENC      X15, X0, X0

// func packKeys(c *cutter, count int) (longCount int)
TEXT ·packKeys(SB), NOSPLIT, $0-24
	MOVQ    c+0(FP), DI
	MOVQ    count+8(FP), R9
	LEAQ    cutter_keys(DI), R8
	LEAQ    keyMask<>+23(SB), R11
	VMOVDQU seed<>(SB), X15
	XORL    DX, DX
	XORL    R10, R10
	MOVL    $3, R12               // the shift from a bit to its byte
	TESTQ   R9, R9
	JZ      done

	PCALIGN $64

token:
	MOVWLZX cutter_starts(DI)(DX*2), SI
	LEAL    1(SI), AX
	SHRXL   R12, AX, BX
	ANDL    $7, AX
	SHRXQ   AX, ENDS(DI)(BX*1), AX
	TZCNTQ  AX, AX                      // length - 1
	CMPL    AX, $const_keySize
	JAE     long
	NEGQ    AX
	VMOVDQU (R11)(AX*1), Y0
	VPAND   LOWERED(DI)(SI*1), Y0, Y0

store:
	VMOVDQU Y0, (R8)
	HASH
	VMOVQ   X0, slot_value(R8)
	ADDQ    $slot__size, R8
	INCQ    DX
	CMPQ    DX, R9
	JB      token

done:
	MOVQ R10, longCount+16(FP)
	VZEROUPPER
	RET

long:
	MOVW  DX, cutter_long(DI)(R10*2)
	INCQ  R10
	MOVL  $const_longToken, AX
	VMOVD AX, X0
	JMP   store

// func hashAES(key *slot) uint64
TEXT ·hashAES(SB), NOSPLIT, $0-16
	MOVQ        key+0(FP), AX
	VMOVDQU     seed<>(SB), X15
	VMOVDQU     (AX), X0
	VMOVQ       16(AX), X1
	VINSERTI128 $1, X1, Y0, Y0
	HASH
	VMOVQ       X0, ret+8(FP)
	VZEROUPPER
	RET

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0F0E0D0C0B0A0908
DATA places<>+16(SB)/8, $0x1716151413121110
DATA places<>+24(SB)/8, $0x1F1E1D1C1B1A1918
DATA places<>+32(SB)/8, $0x2726252423222120
DATA places<>+40(SB)/8, $0x2F2E2D2C2B2A2928
DATA places<>+48(SB)/8, $0x3736353433323130
DATA places<>+56(SB)/8, $0x3F3E3D3C3B3A3938
GLOBL places<>(SB), RODATA|NOPTR, $64

// BELOW is the comparison "less than".
#define BELOW $1

#define SPLAT512(value, z) \
	MOVL         $(value), AX; \
	VPBROADCASTB AX, z

// func markTokens512(c *cutter, text *byte, size int) (count int, unfinished bool)
TEXT ·markTokens512(SB), NOSPLIT, $0-33
	MOVQ c+0(FP), DI
	MOVQ text+8(FP), SI
	LEAQ cutter_starts(DI), R8
	LEAQ ·isTokenByte(SB), R13
	XORL DX, DX                // offset of the block
	XORL R9, R9                // 1 if the byte before it is a token byte
	XORL R10, R10              // 1 if that byte is in a token

	SPLAT512(0x20, Z16)
	SPLAT512(0x61, Z17)
	SPLAT512(26, Z18)
	SPLAT512(0x30, Z19)
	SPLAT512(10, Z20)
	SPLAT512(0xE4, Z21)
	SPLAT512(6, Z22)
	SPLAT512(0xE3, Z23)
	SPLAT512(0x81, Z24)
	VPBROADCASTB    cutter_caseBit(DI), Z25
	VBROADCASTI32X4 punctuation<>(SB), Z26
	VMOVDQU8        places<>(SB), Z27

block:
	VMOVDQU8  (SI)(DX*1), Z0
	VMOVDQU8  1(SI)(DX*1), Z1
	VPORQ     Z16, Z0, Z2
	VPSUBB    Z17, Z2, Z2
	VPCMPUB   BELOW, Z18, Z2, K1        // letters
	VPSUBB    Z19, Z0, Z2
	VPCMPUB   BELOW, Z20, Z2, K2        // digits
	VPMOVB2M  Z1, K3
	KANDNQ    K1, K3, K3                // letters before ASCII
	VPORQ     Z25, Z0, Z2
	VPBLENDMB Z2, Z0, K3, Z2
	VMOVDQU8  Z2, LOWERED(DI)(DX*1)
	KORQ      K1, K2, K1
	VPMOVB2M  Z0, K2
	KMOVQ     K1, AX
	KMOVQ     K2, R12
	VPSHUFB   Z0, Z26, Z2
	VPCMPEQB  Z0, Z2, K1
	KMOVQ     K1, BX                    // punctuation
	ORQ       R12, AX                   // token bytes

	TESTQ    R12, R12
	JZ       join
	VPSUBB   Z21, Z0, Z2
	VPCMPUB  BELOW, Z22, Z2, K1
	VPCMPEQB Z23, Z0, K2
	VPCMPEQB Z24, Z1, K2, K2
	KORQ     K1, K2, K1
	KMOVQ    K1, R12             // forced starts

join:
	JOIN

	KMOVQ        AX, K1
	VPCOMPRESSB.Z Z27, K1, Z2
	VPBROADCASTW DX, Z3
	VPMOVZXBW    Y2, Z4
	VPADDW       Z3, Z4, Z4
	VMOVDQU16    Z4, (R8)
	POPCNTQ      AX, AX
	CMPL         AX, $32
	JBE          listed
	VEXTRACTI64X4 $1, Z2, Y2
	VPMOVZXBW    Y2, Z4
	VPADDW       Z3, Z4, Z4
	VMOVDQU16    Z4, 64(R8)

listed:
	LEAQ (R8)(AX*2), R8
	ADDQ $64, DX
	CMPQ DX, size+16(FP)
	JB   block

	LEAQ cutter_starts(DI), AX
	SUBQ AX, R8
	SHRQ $1, R8
	MOVQ R8, count+24(FP)
	MOVB R10, unfinished+32(FP)
	VZEROUPPER
	RET
