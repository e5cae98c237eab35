//go:build (amd64 || arm64) && !race && !asan && !msan

package raw

import "unsafe"

// Load16 is a faster Copy16. It reads 16 bytes and masks them, which needs no
// branch on the length. Bytes past the end of s are readable as long as they lie
// in the same page.
//
//go:nocheckptr
func Load16(s string) (lo, hi uint64) {
	p := (*[2]uint64)(unsafe.Pointer(unsafe.StringData(s)))
	return p[0] & masks[len(s)][0], p[1] & masks[len(s)][1]
}

// CanLoad16 reports whether Load16 may be given s.
func CanLoad16(s string) bool {
	return uint(len(s)-1) < 16 && uintptr(unsafe.Pointer(unsafe.StringData(s)))%4096 <= 4096-16
}

var masks = func() (m [17][2]uint64) {
	const ones = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
	for n := range m {
		m[n][0], m[n][1] = Copy16(ones[:n])
	}
	return m
}()
