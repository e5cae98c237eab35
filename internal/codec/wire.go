package codec

import (
	"bytes"
	"encoding/binary"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// uvarint reads what binary.AppendUvarint wrote. It trusts src, which makes it small enough to inline.
func uvarint(src []byte) (x uint64, rest []byte) {
	for i := 0; ; i++ {
		b := src[i]
		x |= uint64(b&0x7f) << (7 * i & 63)
		if b < 0x80 {
			return x, src[i+1:]
		}
	}
}

func zigzag(x int64) uint64 { return uint64(x<<1 ^ x>>63) }

func unzigzag(x uint64) uint64 { return x>>1 ^ -(x & 1) }

func appendString(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// readString returns a string that aliases src.
func readString(src []byte) (s string, rest []byte) {
	n, src := uvarint(src)
	return raw.String(src[:n]), src[n:]
}

// appendLength starts a slice or a map: 0 stands for nil, and n+1 for n elements.
func appendLength(dst []byte, n int, isNil bool) []byte {
	if isNil {
		return append(dst, 0)
	}
	return binary.AppendUvarint(dst, uint64(n)+1)
}

// readLength returns -1 for nil.
func readLength(src []byte) (n int, rest []byte) {
	x, rest := uvarint(src)
	return int(x) - 1, rest
}

func appendBytes(dst, b []byte) []byte { return append(appendLength(dst, len(b), b == nil), b...) }

// readBytes returns a copy, which it makes in old if there is room.
func readBytes(src, old []byte) (b, rest []byte) {
	n, src := readLength(src)
	switch {
	case n < 0:
		return nil, src
	case old == nil:
		return bytes.Clone(src[:n]), src[n:]
	}
	return append(old[:0], src[:n]...), src[n:]
}

// hasBelow reports whether s holds a byte less than limit, which is at most 128.
// It looks at eight bytes at a time.
func hasBelow(s string, limit byte) bool {
	const ones = 0x0101010101010101
	b, limits := raw.Bytes(s), ones*uint64(limit)
	var word, found uint64
	switch n := len(b); {
	case n >= 8:
		for i := 0; i < n-8; i += 8 {
			word = binary.LittleEndian.Uint64(b[i : i+8])
			found |= (word - limits) &^ word
		}
		word = binary.LittleEndian.Uint64(b[n-8:])
	case n >= 4:
		word = uint64(binary.LittleEndian.Uint32(b))<<32 | uint64(binary.LittleEndian.Uint32(b[n-4:]))
	case n > 0:
		return min(b[0], b[n/2], b[n-1]) < limit
	default:
		return false
	}
	return (found|(word-limits)&^word)&(ones*0x80) != 0
}
