package raw

import "encoding/binary"

// Copy16 returns s, which has at most 16 bytes, as two little-endian words
// padded with zeros.
func Copy16(s string) (lo, hi uint64) {
	var padded [16]byte
	copy(padded[:], s)
	return binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
}
