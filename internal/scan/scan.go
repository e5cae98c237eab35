// Package scan finds the bytes that divide text, many bytes at a time. On amd64 it
// uses SSE2, which every such processor has, and for line ends AVX2 if it can.
//
// Searching once for each short line, field or word costs a call and a mispredicted
// branch each time. These functions answer for a whole stretch, with no branch on
// what it holds.
package scan

import "slices"

// Spaces returns a word in which bit i is set if s[i] is a space, \t, \n, \v, \f
// or \r, or if i is past the end of s.
func Spaces(s string) uint64 { return spaces(s) }

// Equal returns a word in which bit i is set if s[i] is c.
func Equal(s string, c byte) uint64 { return equal(s, c) }

// Index is [strings.IndexByte], but faster where c comes early in strings of uneven length.
func Index(s string, c byte) int { return index(s, c) }

// Window is the most that [Ends.In] takes at once.
const Window = 8 << 10

// Ends has room for the line ends of a window, and for what is written past the last.
type Ends [Window + 8]uint16

// In returns the place of each CR and LF in the first [Window] bytes of s.
func (e *Ends) In(s string) []uint16 {
	s = s[:min(len(s), Window)]
	n, done := lineEnds(e, s)
	return appendLineEnds(e[:n], s, done)
}

// AppendField appends s, and reports whether it is free of CR, LF and sep.
// It may write anything to the spare capacity of dst.
func AppendField(dst []byte, s string, sep byte) (_ []byte, ok bool) {
	n := len(dst)
	dst = slices.Grow(dst, len(s)+16)[:n+len(s)]
	return dst, copyField(dst[n:], s, sep)
}
