//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SIXTEEN_OF(name, word) \
	DATA  name<>+0(SB)/8, $word; \
	DATA  name<>+8(SB)/8, $word; \
	GLOBL name<>(SB), RODATA|NOPTR, $16

SIXTEEN_OF(quote, 0x2222222222222222)
SIXTEEN_OF(backslash, 0x5c5c5c5c5c5c5c5c)
SIXTEEN_OF(blank, 0x2020202020202020)

// Adding lower moves the digits to the ten lowest signed bytes, of which nine is the last.
SIXTEEN_OF(lower, 0x5050505050505050)
SIXTEEN_OF(nine, 0x8989898989898989)

// INSIDE stops unless a place is in the line.
#define INSIDE(place) \
	CMPQ place, BX; \
	JCC  stop

// func skim(leads []lead, line string, at int) (passed, start, end int)
//
// It needs SSE2 alone. Each load starts inside the line, and may run up to 15
// bytes past it, but never into another page.
TEXT ·skim(SB), NOSPLIT, $0-72
	MOVQ  leads_base+0(FP), DI
	MOVQ  leads_len+8(FP), R9
	MOVQ  line_base+24(FP), SI
	MOVQ  line_len+32(FP), BX
	MOVQ  at+40(FP), AX
	XORL  R8, R8
	LEAQ  15(SI)(BX*1), DX
	TESTL $0xff0, DX
	JEQ   stop
	MOVOU quote<>(SB), X0
	MOVOU backslash<>(SB), X1
	MOVOU lower<>(SB), X2
	MOVOU nine<>(SB), X7

member:
	CMPQ     R8, R9
	JCC      stop
	INSIDE(AX)
	MOVOU    (SI)(AX*1), X3
	MOVOU    lead_head(DI), X4
	PCMPEQB  X4, X3
	PMOVMSKB X3, DX
	NOTL     DX
	TESTL    DX, lead_bits(DI)
	JNE      stop
	MOVQ     lead_text+8(DI), R10
	ADDQ     AX, R10              // the value's start
	INSIDE(R10)
	LEAQ     1(R10), CX           // its end
	MOVBLZX  (SI)(R10*1), DX
	CMPB     DX, $'"'
	JNE      number

text:
	INSIDE(CX)
	MOVOU    (SI)(CX*1), X3
	MOVOU    blank<>(SB), X4
	PCMPGTB  X3, X4          // as signed bytes, those past ASCII are below a space too
	MOVO     X3, X5
	PCMPEQB  X0, X3
	PCMPEQB  X1, X5
	POR      X4, X3
	POR      X5, X3
	PMOVMSKB X3, DX
	ORL      $0x10000, DX
	TZCNTL   DX, DX
	ADDQ     DX, CX
	CMPL     DX, $16
	JEQ      text
	INSIDE(CX)
	CMPB     (SI)(CX*1), $'"'
	JNE      stop
	INCQ     CX
	JMP      passed

number:
	CMPB     DX, $'-'
	CMOVQNE  R10, CX            // the first digit
	INSIDE(CX)
	MOVOU    (SI)(CX*1), X3
	PADDB    X2, X3
	PCMPGTB  X7, X3
	PMOVMSKB X3, R11            // what is no digit
	ORL      $0x30000, R11
	TZCNTL   R11, DX
	TESTL    DX, DX
	JEQ      stop
	CMPB     (SI)(CX*1), $'0'
	JNE      whole
	CMPL     DX, $1
	JNE      stop

whole:
	LEAQ   (CX)(DX*1), R12
	INSIDE(R12)
	CMPB   (SI)(R12*1), $'.'
	JNE    ended
	LEAL   -1(R11), DX
	ANDL   R11, DX
	TZCNTL DX, DX
	ADDQ   DX, CX
	INCQ   R12
	CMPQ   R12, CX
	JEQ    stop            // no digit follows the point
	MOVQ   CX, R12
	INSIDE(R12)

ended:
	// An exponent, or more digits than one load holds, would come here.
	MOVQ R12, CX
	CMPB (SI)(CX*1), $','
	JEQ  passed
	CMPB (SI)(CX*1), $'}'
	JNE  stop

passed:
	MOVQ CX, AX
	CMPQ lead_set(DI), $0
	JNE  done
	INCQ R8
	ADDQ $lead__size, DI
	JMP  member

stop:
	MOVQ AX, R10

done:
	MOVQ R8, passed+48(FP)
	MOVQ R10, start+56(FP)
	MOVQ AX, end+64(FP)
	RET
