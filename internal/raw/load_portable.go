//go:build !(amd64 || arm64) || race || asan || msan

package raw

// Load16 is Copy16 in this build.
func Load16(s string) (lo, hi uint64) { return Copy16(s) }

// CanLoad16 reports whether Load16 may be given s.
func CanLoad16(s string) bool { return len(s) <= 16 }
