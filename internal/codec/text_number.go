package codec

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unsafe"
)

func appendInt(dst []byte, i int64) []byte {
	if i < 0 {
		dst, i = append(dst, '-'), -i
	}
	return appendUint(dst, uint64(i))
}

// appendUint writes eight digits at a time, straight to dst. strconv loops, and then copies.
func appendUint(dst []byte, x uint64) []byte {
	const zeros = '0' * 0x0101010101010101
	switch {
	case x < 10:
		return append(dst, '0'+byte(x))
	case 1e9 <= x && x < 1e10: // such as a Unix time
		high := byte(x / 1e8)
		return binary.LittleEndian.AppendUint64(append(dst, '0'+high/10, '0'+high%10), eightDigits(x%1e8)|zeros)
	case x >= 1e8:
		return binary.LittleEndian.AppendUint64(appendUint(dst, x/1e8), eightDigits(x%1e8)|zeros)
	}
	digits := eightDigits(x)
	leading := bits.TrailingZeros64(digits) & 56 // in bits
	return binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>leading)[:len(dst)+8-leading/8]
}

// eightDigits returns the digits of x, which is below 1e8, with the first in the lowest byte. It
// halves each group of digits three times; the products and shifts divide by 100 and by 10.
func eightDigits(x uint64) uint64 {
	x = x/1e4 | x%1e4<<32
	high := x * 10486 >> 20 & 0x0000007f0000007f
	x = high | (x-100*high)<<16
	high = x * 103 >> 10 & 0x000f000f000f000f
	return high | (x-10*high)<<8
}

// appendFloat writes the fewest digits that read back as the float at p, with an exponent only
// where encoding/json uses one.
func appendFloat(dst []byte, p unsafe.Pointer, size uintptr) []byte {
	var f float64
	smallest, largest := 1e-6, 1e21
	if size == 4 {
		f, smallest, largest = float64(*(*float32)(p)), float64(float32(smallest)), float64(float32(largest))
	} else {
		f = *(*float64)(p)
	}
	switch abs := math.Abs(f); {
	case f == 0, smallest <= abs && abs < largest, math.IsNaN(f):
		return strconv.AppendFloat(dst, f, 'f', -1, int(8*size))
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, int(8*size))
	if n := len(dst); string(dst[n-4:n-1]) == "e-0" {
		dst = append(dst[:n-2], dst[n-1])
	}
	return dst
}
