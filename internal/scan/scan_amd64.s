//go:build !purego

#include "textflag.h"

// Like the standard library's IndexByte, these functions may load bytes around a
// short string, but never from a page that the string does not touch.

#define SIXTEEN_OF(name, word) \
	DATA  name<>+0(SB)/8, $word; \
	DATA  name<>+8(SB)/8, $word; \
	GLOBL name<>(SB), RODATA|NOPTR, $16

SIXTEEN_OF(blank, 0x2020202020202020)
SIXTEEN_OF(lf, 0x0a0a0a0a0a0a0a0a)
SIXTEEN_OF(cr, 0x0d0d0d0d0d0d0d0d)

// Adding lift moves \r to 127, the highest signed byte, and the byte below \t to lifted.
SIXTEEN_OF(lift, 0x7272727272727272)
SIXTEEN_OF(lifted, 0x7a7a7a7a7a7a7a7a)

// SPREAD fills x with the byte in AX.
#define SPREAD(x) \
	IMULL  $0x01010101, AX; \
	MOVL   AX, x;           \
	PSHUFL $0, x, x

// Each test turns the bytes of X3 that pass it into 0xff, and the others into 0.
#define IS_X0 PCMPEQB X0, X3

#define IS_X0_OR_X1 \
	MOVO    X3, X4; \
	PCMPEQB X0, X3; \
	PCMPEQB X1, X4; \
	POR     X4, X3

#define IS_SPACE \
	MOVO    X3, X4; \
	PCMPEQB X0, X3; \
	PADDB   X1, X4; \
	PCMPGTB X2, X4; \
	POR     X4, X3

#define SIXTEEN(test, offset) \
	MOVOU    offset(SI), X3; \
	test;                    \
	PMOVMSKB X3, DX;         \
	SHLQ     $offset, DX;    \
	ORQ      DX, AX

// SIXTY_FOUR sets AX to the mask of the 64 bytes at SI.
#define SIXTY_FOUR(test) \
	MOVOU    (SI), X3; \
	test;              \
	PMOVMSKB X3, AX;   \
	SIXTEEN(test, 16); \
	SIXTEEN(test, 32); \
	SIXTEEN(test, 48)

// MASK sets AX to the mask of the string at SI, whose length BX is not 0, and DI to
// the bits past its end, where AX holds anything. At the end of a page, it loads
// the 64 bytes that end where a short string does.
#define MASK(test) \
	XORL    CX, CX;     \
	LEAQ    64(SI), AX; \
	TESTL   $0xfc0, AX; \
	JNE     load;       \
	CMPQ    BX, $64;    \
	JCC     load;       \
	MOVL    $64, CX;    \
	SUBQ    BX, CX;     \
	SUBQ    CX, SI;     \
load:                   \
	SIXTY_FOUR(test);   \
	SHRQ    CX, AX;     \
	XORL    DX, DX;     \
	MOVQ    $-1, DI;    \
	MOVQ    BX, CX;     \
	SHLQ    CX, DI;     \
	CMPQ    BX, $64;    \
	CMOVQCC DX, DI

// func spaces(s string) uint64
TEXT ·spaces(SB), NOSPLIT, $0-24
	MOVQ  s_base+0(FP), SI
	MOVQ  s_len+8(FP), BX
	MOVQ  $-1, AX
	TESTQ BX, BX
	JEQ   done
	MOVOU blank<>(SB), X0
	MOVOU lift<>(SB), X1
	MOVOU lifted<>(SB), X2
	MASK(IS_SPACE)
	ORQ   DI, AX

done:
	MOVQ AX, ret+16(FP)
	RET

// func equal(s string, c byte) uint64
TEXT ·equal(SB), NOSPLIT, $0-32
	MOVQ    s_base+0(FP), SI
	MOVQ    s_len+8(FP), BX
	XORL    AX, AX
	TESTQ   BX, BX
	JEQ     done
	MOVBLZX c+16(FP), AX
	SPREAD(X0)
	MASK(IS_X0)
	NOTQ    DI
	ANDQ    DI, AX

done:
	MOVQ AX, ret+24(FP)
	RET

// func index(s string, c byte) int
TEXT ·index(SB), NOSPLIT, $0-32
	MOVQ     s_base+0(FP), SI
	MOVQ     s_len+8(FP), BX
	TESTQ    BX, BX
	JEQ      other
	LEAQ     32(SI), AX
	TESTL    $0xfe0, AX
	JEQ      other
	MOVBLZX  c+16(FP), AX
	SPREAD(X0)
	MOVOU    (SI), X3
	IS_X0
	PMOVMSKB X3, AX
	SIXTEEN(IS_X0, 16)
	TESTL    AX, AX
	JEQ      other
	TZCNTL   AX, AX
	CMPQ     AX, BX
	JCC      other
	MOVQ     AX, ret+24(FP)
	RET

other:
	JMP ·indexByte(SB)

// LIST moves the lowest bit of AX to the list at DI, of length CX. If there is none,
// what it writes does not count. A processor that lacks TZCNT takes it for BSF.
#define LIST \
	TZCNTQ AX, DX;         \
	ADDL   R8, DX;         \
	MOVW   DX, (DI)(CX*2); \
	MOVQ   AX, DX;         \
	SUBQ   $1, DX;         \
	SBBQ   $-1, CX;        \
	ANDQ   DX, AX

// LIST_ALL lists the bits that mask gives for each 64 bytes of the BX at SI. Long
// lines never end more than twice in 64 bytes, and short ones nearly always do.
#define LIST_ALL(mask, next, many, listed) \
next:            \
	mask;        \
	LIST;        \
	LIST;        \
	JEQ  listed; \
many:            \
	LIST;        \
	LIST;        \
	LIST;        \
	LIST;        \
	JNE  many;   \
listed:          \
	ADDQ $64, SI; \
	ADDQ $64, R8; \
	CMPQ R8, BX; \
	JCS  next

#define NARROW_ENDS SIXTY_FOUR(IS_X0_OR_X1)

#define WIDE_ENDS \
	VPCMPEQB  (SI), Y0, Y2;   \
	VPCMPEQB  (SI), Y1, Y3;   \
	VPCMPEQB  32(SI), Y0, Y4; \
	VPCMPEQB  32(SI), Y1, Y5; \
	VPOR      Y2, Y3, Y3;     \
	VPOR      Y4, Y5, Y5;     \
	VPMOVMSKB Y3, AX;         \
	VPMOVMSKB Y5, DX;         \
	SHLQ      $32, DX;        \
	ORQ       DX, AX

// func lineEnds(e *Ends, s string) (n, done int)
TEXT ·lineEnds(SB), NOSPLIT, $0-40
	MOVQ  e+0(FP), DI
	MOVQ  s_base+8(FP), SI
	MOVQ  s_len+16(FP), BX
	XORL  CX, CX
	XORL  R8, R8         // the place of SI in s
	ANDQ  $-64, BX
	JEQ   done
	MOVOU lf<>(SB), X0
	MOVOU cr<>(SB), X1
	CMPB  ·wide(SB), $0
	JNE   wide
	LIST_ALL(NARROW_ENDS, next, many, listed)
	JMP   done

wide:
	VPBROADCASTB X0, Y0
	VPBROADCASTB X1, Y1
	LIST_ALL(WIDE_ENDS, wideNext, wideMany, wideListed)
	VZEROUPPER

done:
	MOVQ CX, n+24(FP)
	MOVQ BX, done+32(FP)
	RET

// COPY copies the 16 bytes at CX(SI) to CX(DI), and marks the banned ones in X5.
#define COPY \
	MOVOU   (SI)(CX*1), X3; \
	MOVOU   X3, (DI)(CX*1); \
	MOVO    X3, X6;         \
	PCMPEQB X2, X6;         \
	IS_X0_OR_X1;            \
	POR     X6, X5;         \
	POR     X3, X5

// func copyField(dst []byte, s string, sep byte) bool
TEXT ·copyField(SB), NOSPLIT, $0-49
	MOVQ    dst_base+0(FP), DI
	MOVQ    s_base+24(FP), SI
	MOVQ    s_len+32(FP), BX
	MOVBLZX sep+40(FP), AX
	SPREAD(X2)
	MOVOU   lf<>(SB), X0
	MOVOU   cr<>(SB), X1
	PXOR    X5, X5
	XORL    CX, CX
	LEAQ    -1(BX), AX
	CMPQ    AX, $16
	JCC     notShort
	LEAQ    16(SI), AX
	TESTL   $0xff0, AX
	JEQ     endOfPage

	COPY
	PMOVMSKB X5, AX
	BTSL     BX, AX
	TZCNTL   AX, AX
	CMPL     AX, BX
	SETEQ    ret+48(FP)
	RET

notShort:
	SUBQ $16, BX
	JCS  done    // it is empty

long:
	COPY
	ADDQ $16, CX
	CMPQ CX, BX
	JCS  long
	MOVQ BX, CX
	COPY

done:
	PMOVMSKB X5, AX
	TESTL    AX, AX
	SETEQ    ret+48(FP)
	RET

endOfPage:
	JMP ·portableCopyField(SB)
