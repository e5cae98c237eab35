//go:build !purego

package scan

import (
	"strings"

	"golang.org/x/sys/cpu"
)

// wide lets lineEnds use AVX2.
var wide = cpu.X86.HasAVX2

//go:noescape
func spaces(s string) uint64

//go:noescape
func equal(s string, c byte) uint64

//go:noescape
func index(s string, c byte) int

// indexByte finishes what index cannot.
//
//nolint:unused // called from assembly
func indexByte(s string, c byte) int { return strings.IndexByte(s, c) }

// lineEnds lists n line ends, which are those of s[:done]. It leaves under 64 bytes.
//
//go:noescape
func lineEnds(e *Ends, s string) (n, done int)

// copyField needs a capacity of 16 bytes more than it copies.
//
//go:noescape
func copyField(dst []byte, s string, sep byte) bool
