#include "go_asm.h"
#include "textflag.h"

#define LOWERED (cutter_vector+vectorState_lowered)
#define ENDS    (cutter_vector+vectorState_ends)

// A token is counted this many bytes of keys after it was packed.
#define DELAY (48*smallKey__size)

// HASH leaves in AX the hash of the key in X0, whose last four bytes are zero.
// Two rounds carry each byte of the key into it.
#define HASH \
	VAESENC X15, X0, X1; \
	VAESENC X15, X1, X1; \
	VMOVD   X1, AX

#define SEED \
	MOVQ         $0x243F6A8885A308D3, AX; \
	VMOVQ        AX, X15;                 \
	VPBROADCASTQ X15, X15

// COUNT counts the key at offset(R8), or jumps to absent with its bucket in AX.
#define COUNT(offset, probe, absent) \
	MOVL         (offset+smallKey_hash)(R8), AX; \
	VPBROADCASTD (offset+0)(R8), X0;             \
	VPBROADCASTD (offset+4)(R8), X1;             \
	VPBROADCASTD (offset+8)(R8), X2;             \
probe:                                           \
	ADDQ      R13, AX;               \
	VPCMPEQD  (AX), X0, X3;          \
	VPCMPEQD  16(AX), X1, X4;        \
	VPCMPEQD  32(AX), X2, X5;        \
	VPAND     X4, X3, X3;            \
	VPAND     X5, X3, X3;            \
	VMOVDQU   bucket_counts(AX), X4; \
	VPSUBD    X3, X4, X4;            \
	VMOVDQU   X4, bucket_counts(AX); \
	VMOVMSKPS X3, BX;                \
	TESTL     BX, BX;                \
	JZ        absent

// INSERT puts an absent key into the first empty lane, or probes the next bucket.
#define INSERT(full, probe, done) \
	VPCMPEQD  X7, X4, X4;                  \
	VMOVMSKPS X4, BX;                      \
	TZCNTL    BX, BX;                      \
	JCS       full;                        \
	VMOVD     X0, (AX)(BX*4);              \
	VMOVD     X1, 16(AX)(BX*4);            \
	VMOVD     X2, 32(AX)(BX*4);            \
	MOVL      $1, bucket_counts(AX)(BX*4); \
	INCQ      added+48(FP);                \
	JMP       done;                        \
full:                                      \
	SUBQ R13, AX;           \
	ADDL $bucket__size, AX; \
	ANDL R10, AX;           \
	JMP  probe

// PACK appends the key of the token at (DX) to those at R8, with its bucket's offset for a hash.
#define PACK(larger) \
	MOVWLZX    (DX), SI;                  \
	LEAL       1(SI), AX;                 \
	SHRXL      R12, AX, BX;               \
	ANDL       $7, AX;                    \
	SHRXQ      AX, ENDS(DI)(BX*1), AX;    \
	TZCNTQ     AX, AX;                    \
	CMPL       AX, $const_smallSize;      \
	JAE        larger;                    \
	NEGQ       AX;                        \
	VMOVDQU    (R11)(AX*1), X0;           \
	VPAND      LOWERED(DI)(SI*1), X0, X0; \
	HASH;                                 \
	ANDL       R10, AX;                   \
	VMOVDQU    X0, (R8);                  \
	MOVL       AX, smallKey_hash(R8);     \
	ADDQ       $smallKey__size, R8

// Buckets are asked for in bursts: only then do the misses of their pages overlap.
#define ASK(back) \
	MOVL       (smallKey_hash-(back)*smallKey__size)(R8), AX; \
	PREFETCHT0 (R13)(AX*1)

#define ASK4(back) ASK(back); ASK(back-1); ASK(back-2); ASK(back-3)
#define ASK_BURST  ASK4(16); ASK4(12); ASK4(8); ASK4(4)

// Read from offset 15-n, this keeps n+1 bytes.
DATA smallMask<>+0(SB)/8, $-1
DATA smallMask<>+8(SB)/8, $-1
GLOBL smallMask<>(SB), RODATA|NOPTR, $32

// func countSmall(c *cutter, count int, keys *smallKey, buckets *bucket, mask uint64) (others, added int)
TEXT ·countSmall(SB), NOSPLIT, $0-56
	MOVQ  c+0(FP), DI
	MOVQ  count+8(FP), CX
	MOVQ  keys+16(FP), R8
	MOVQ  buckets+24(FP), R13
	MOVQ  mask+32(FP), R10
	MOVQ  $0, added+48(FP)
	LEAQ  cutter_starts(DI), DX
	MOVQ  DX, R9                   // where the start of the next larger token goes
	LEAQ  (DX)(CX*2), CX
	LEAQ  DELAY(R8), R14
	LEAQ  smallMask<>+15(SB), R11
	MOVL  $3, R12                  // the shift from a bit to its byte
	VPXOR X7, X7, X7
	SEED

	// The first tokens are only packed, and the last only counted.
first:
	PACK(firstLarger)
	TESTL $((const_burst-1)*smallKey__size), R8
	JNZ   firstNext
	ASK_BURST

firstNext:
	ADDQ $2, DX
	CMPQ DX, CX
	JAE  packed
	CMPQ R8, R14
	JB   first

	PCALIGN $64

token:
	PACK(larger)
	TESTL $((const_burst-1)*smallKey__size), R8
	JZ    ask

asked:
	COUNT(-DELAY-smallKey__size, probe, absent)

next:
	ADDQ $2, DX
	CMPQ DX, CX
	JB   token

packed:
	ASK_BURST
	MOVQ    R8, CX
	SUBQ    $DELAY, R8
	CMPQ    R8, keys+16(FP)
	CMOVQCS keys+16(FP), R8

last:
	CMPQ R8, CX
	JAE  done
	ADDQ $smallKey__size, R8
	COUNT(-smallKey__size, lastProbe, lastAbsent)
	JMP  last

done:
	LEAQ cutter_starts(DI), AX
	SUBQ AX, R9
	SHRQ $1, R9
	MOVQ R9, others+40(FP)
	RET

ask:
	ASK_BURST
	JMP asked

firstLarger:
	MOVW SI, (R9)
	ADDQ $2, R9
	JMP  firstNext

larger:
	MOVW SI, (R9)
	ADDQ $2, R9
	JMP  next

absent:
	INSERT(full, probe, next)

lastAbsent:
	INSERT(lastFull, lastProbe, last)

// func hashSmall(keys *smallKey, count int)
TEXT ·hashSmall(SB), NOSPLIT, $0-16
	MOVQ  keys+0(FP), SI
	MOVQ  count+8(FP), CX
	VPXOR X2, X2, X2
	SEED

key:
	VPBLENDD $7, (SI), X2, X0
	HASH
	MOVL     AX, smallKey_hash(SI)
	ADDQ     $smallKey__size, SI
	DECQ     CX
	JG       key
	RET
