//go:build !purego

#include "textflag.h"

// func GoroutineID() uintptr
// The address of the goroutine's descriptor, which never moves.
TEXT ·GoroutineID(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET
