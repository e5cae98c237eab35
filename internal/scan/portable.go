package scan

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

const ones, highs = 0x0101010101010101, 0x8080808080808080

func portableSpaces(s string) uint64 {
	return ^uint64(0)<<min(len(s), 64) | maskOf(s, '\t', '\r', ' ')
}

func portableEqual(s string, c byte) uint64 { return maskOf(s, 1, 0, c) }

// maskOf marks the bytes of s that are c, or from low to high, which are ASCII.
func maskOf(s string, low, high, c byte) (m uint64) {
	from, past, cs := (0x80-uint64(low))*ones, (0x7f-uint64(high))*ones, uint64(c)*ones
	ofEight := func(x uint64) uint64 {
		// Adding 0x80-k to seven bits sets the eighth if they are k or more.
		seven, other := x&^highs, x^cs
		inRange := (seven + from) &^ (seven + past) &^ x
		differs := (other&^highs + 0x7f*ones) | other
		return ((inRange | ^differs) & highs) * 0x0002040810204081 >> 56 // gathers the eight high bits
	}
	n := min(len(s), 64)
	if n < 8 {
		var x uint64
		for i := range n {
			x |= uint64(s[i]) << (8 * i)
		}
		return ofEight(x) & (1<<n - 1)
	}
	// Looking at the last bytes again is cheaper than a branch on the length.
	for i := 0; i < 64; i += 8 {
		over := n - 8 - i
		at := i + over&(over>>(bits.UintSize-1)) // min(i, n-8), which the compiler would make a branch
		m |= ofEight(binary.LittleEndian.Uint64([]byte(s[at:at+8]))) << (at & 63)
	}
	return m
}

// appendLineEnds appends the places of the CRs and LFs in s[from:].
func appendLineEnds(ends []uint16, s string, from int) []uint16 {
	next := func(c byte, from int) int {
		if i := strings.IndexByte(s[from:], c); i >= 0 {
			return from + i
		}
		return len(s)
	}
	for lf, cr := next('\n', from), next('\r', from); lf != cr; {
		if ends = append(ends, uint16(min(lf, cr))); lf < cr {
			lf = next('\n', lf+1)
		} else {
			cr = next('\r', cr+1)
		}
	}
	return ends
}

func portableCopyField(dst []byte, s string, sep byte) bool {
	copy(dst, s)
	return strings.IndexByte(s, '\n')&strings.IndexByte(s, '\r')&strings.IndexByte(s, sep) < 0
}
