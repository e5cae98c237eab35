//go:build !purego

#include "textflag.h"

// func Prefetch(b []byte)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ       b_base+0(FP), AX
	PREFETCHT0 128(AX)
	PREFETCHT0 192(AX)
	RET

// func prefetchEach(memory []byte, places []uint32, itemSize, last int)
TEXT ·prefetchEach(SB), NOSPLIT, $0-64
	MOVQ memory_base+0(FP), DI
	MOVQ places_base+24(FP), SI
	MOVQ places_len+32(FP), CX
	MOVQ itemSize+48(FP), BX
	MOVQ last+56(FP), DX
	JMP  check

next:
	MOVL  (SI), AX
	ADDQ  $4, SI
	IMULQ BX, AX
	ADDQ  DI, AX
	MOVQ  DX, R8
	CMPQ  R8, $8
	JLT   first      // so small a span seldom lies in two lines

line:
	PREFETCHT0 (AX)(R8*1)
	SUBQ       $64, R8
	JGT        line

first:
	PREFETCHT0 (AX)

check:
	DECQ CX
	JGE  next
	RET
