//go:build !(amd64 || arm64 || ppc64 || ppc64le || s390x) || purego

package raw

import (
	"bytes"
	"runtime"
	"strconv"
)

// GoroutineID returns a nonzero number that no other live goroutine has. This
// build takes microseconds to read it from a stack trace, "goroutine 7 [running]:".
func GoroutineID() uintptr {
	var trace [32]byte
	id, _ := strconv.ParseUint(string(bytes.Fields(trace[:runtime.Stack(trace[:], false)])[1]), 10, 64)
	return uintptr(id)
}
