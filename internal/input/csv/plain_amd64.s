#include "go_asm.h"
#include "textflag.h"

// func cutPlainRows(p *plainRows)
TEXT ·cutPlainRows(SB), NOSPLIT, $0-8
	MOVQ    p+0(FP), R15
	MOVQ    plainRows_data(R15), SI
	MOVQ    plainRows_stops(R15), R8
	MOVQ    plainRows_stops+8(R15), R9
	SUBQ    $2, R9                       // a cell may take three stops
	MOVQ    plainRows_cells(R15), DI
	MOVQ    plainRows_cells+8(R15), R10
	MOVQ    plainRows_width(R15), R11
	MOVBLZX plainRows_separator(R15), R12
	MOVQ    plainRows_at(R15), AX        // the cell's start
	MOVQ    plainRows_stop(R15), R13
	MOVQ    plainRows_filled(R15), R14

row:
	LEAQ (R14)(R11*1), CX // where the row's cells end
	CMPQ CX, R10
	JGT  done

cell:
	CMPQ    R13, R9
	JGE     done
	MOVL    (R8)(R13*4), BX
	MOVBLZX (SI)(BX*1), DX
	CMPB    DL, $'"'
	JEQ     quoted
	MOVL    AX, (DI)(R14*8)
	MOVL    BX, 4(DI)(R14*8)

stored: // DL is the byte at BX, which ends the cell
	LEAL 1(BX), AX
	INCQ R13
	INCQ R14
	CMPQ R14, CX
	JEQ  last
	CMPB DL, R12
	JEQ  cell

done:
	RET

last:
	CMPB DL, R12
	JEQ  done
	CMPB DL, $'\r'
	JEQ  return

ended:
	MOVL -8(DI)(R14*8), BX
	CMPL BX, -4(DI)(R14*8)
	JEQ  first
	CMPB (SI)(BX*1), $' '
	JLS  first

whole:
	MOVQ AX, plainRows_at(R15)
	MOVQ R13, plainRows_stop(R15)
	MOVQ R14, plainRows_filled(R15)
	JMP  row

first: // the last cell may be blank, so this one must not be
	SUBQ R11, CX
	MOVL (DI)(CX*8), BX
	CMPL BX, 4(DI)(CX*8)
	JEQ  done
	CMPB (SI)(BX*1), $' '
	JHI  whole
	RET

return:
	CMPQ AX, plainRows_data+8(R15)
	JEQ  ended
	CMPB (SI)(AX*1), $'\n'
	JNE  ended
	INCL AX
	INCQ R13
	JMP  ended

quoted:
	CMPL    BX, AX
	JNE     done
	INCL    AX
	MOVL    4(R8)(R13*4), BX
	CMPB    (SI)(BX*1), $'"'
	JNE     done
	MOVL    AX, (DI)(R14*8)
	MOVL    BX, 4(DI)(R14*8)
	INCL    BX
	ADDQ    $2, R13
	CMPL    BX, (R8)(R13*4)
	JNE     done
	MOVBLZX (SI)(BX*1), DX
	CMPB    DL, $'"'
	JNE     stored
	RET
