//go:build (amd64 || arm64 || ppc64 || ppc64le || s390x) && !purego

package raw

// GoroutineID returns a nonzero number that no other live goroutine has.
func GoroutineID() uintptr
