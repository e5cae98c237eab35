package codec

import (
	"bytes"
	"encoding/binary"

	"github.com/faro-mapreduce/faro/internal/raw"
)

func signBit(size uintptr) uint64 { return 1 << (8*size - 1) }

// appendFixed appends the low 1, 2, 4 or 8 bytes of x, big-endian.
func appendFixed(dst []byte, x uint64, size uintptr) []byte {
	switch size {
	case 8:
		return binary.BigEndian.AppendUint64(dst, x)
	case 4:
		return binary.BigEndian.AppendUint32(dst, uint32(x))
	case 2:
		dst = append(dst, byte(x>>8))
	}
	return append(dst, byte(x))
}

func readFixed(src []byte, size uintptr) uint64 {
	switch size {
	case 8:
		return binary.BigEndian.Uint64(src)
	case 4:
		return uint64(binary.BigEndian.Uint32(src))
	case 2:
		return uint64(binary.BigEndian.Uint16(src))
	}
	return uint64(src[0])
}

const orderedNaN = ^uint64(0)

// orderFloat maps the bits of a float to an integer of the same size and order. Negative numbers
// are inverted, which puts the largest magnitude first, and the others get the top bit.
func orderFloat(bits uint64, size uintptr) uint64 {
	sign, infinity := signBit(size), uint64(0x7ff<<52)
	if size == 4 {
		infinity = 0xff << 23
	}
	switch magnitude := bits &^ sign; {
	case magnitude > infinity: // NaN
		return orderedNaN
	case magnitude == 0, bits&sign == 0:
		return bits | sign
	}
	return ^bits
}

func restoreFloat(x uint64, size uintptr) (bits uint64) {
	if sign := signBit(size); x&sign != 0 {
		return x ^ sign
	}
	return ^x
}

// A string ends with a zero byte, which sorts before any continuation. To free that byte,
// 00 is written as 01 01, and 01 as 01 02.
const terminator, escape = 0, 1

func appendEscaped(dst []byte, s string) []byte {
	if !hasBelow(s, escape+1) {
		return append(append(dst, s...), terminator)
	}
	for _, b := range []byte(s) {
		if b <= escape {
			dst = append(dst, escape)
			b++
		}
		dst = append(dst, b)
	}
	return append(dst, terminator)
}

// readEscaped reads a string whose bytes were combined with mask by xor. It aliases src if it can.
func readEscaped(src []byte, mask byte) (s string, rest []byte) {
	end := bytes.IndexByte(src, terminator^mask)
	s, rest = raw.String(src[:end]), src[end+1:]
	if mask == 0 && !hasBelow(s, escape+1) {
		return s, rest
	}
	plain := make([]byte, 0, end)
	for i := 0; i < end; i++ {
		b := src[i] ^ mask
		if b == escape {
			i++
			b = (src[i] ^ mask) - 1
		}
		plain = append(plain, b)
	}
	return raw.String(plain), rest
}

func xor(b []byte, mask byte) {
	if mask != 0 {
		for i := range b {
			b[i] ^= mask
		}
	}
}
