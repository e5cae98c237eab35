//go:build (arm64 || ppc64 || ppc64le || s390x) && !purego

#include "textflag.h"

// func GoroutineID() uintptr
// The address of the goroutine's descriptor, which never moves.
TEXT ·GoroutineID(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET
