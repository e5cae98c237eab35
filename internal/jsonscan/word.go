package jsonscan

import (
	"encoding/binary"
	"math/bits"
)

// A word is eight bytes of text, the first in its lowest bits. Testing them at
// once spares the branches that would depend on the length of a value.
const (
	wordSize = 8
	ones     = 0x0101010101010101
	highs    = 0x80 * ones
)

// wordAt returns the word at s[at], with zeros past the end. s has at least one word.
func wordAt(s string, at int) uint64 {
	if at <= len(s)-wordSize {
		return binary.LittleEndian.Uint64([]byte(s[at : at+wordSize]))
	}
	return binary.LittleEndian.Uint64([]byte(s[len(s)-wordSize:])) >> (8 * uint(at-len(s)+wordSize))
}

// specials marks quotes, backslashes and all but printable ASCII. Only the
// first mark is reliable.
func specials(x uint64) uint64 {
	// Flipping one bit puts the quote just above the control characters.
	return (((x ^ 2*ones) - 0x21*ones) | ((x ^ '\\'*ones) - ones) | x) & highs
}

// first returns the place of the first marked byte, or wordSize.
func first(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }
