package field

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// A loop over the bytes of a number mispredicts its sign and its length. The
// fast paths here take eight bytes at once, held in a uint64 with the first in
// its lowest bits, and leave whatever is unusual or wrong to strconv.
const (
	ones  = 0x0101010101010101
	zeros = '0' * ones
	highs = 0x80 * ones
)

// Int returns what [strconv.Atoi] does, errors included.
func Int(s string) (int, error) {
	var odd, whole, minus uint64
	switch n := len(s); {
	case n == 1:
		whole = uint64(s[0] ^ '0')
		odd = nonDigits(whole)
	case n <= 8 && raw.CanLoad16(s):
		x, _ := raw.Load16(s)
		x, minus, _ = digits(x, n)
		odd, whole = nonDigits(x), value(x)
	case 8 < n && n <= 16 && strconv.IntSize == 64:
		var high uint64
		high, minus, _ = digits(load8(s), n-8)
		low := load8(s[n-8:]) ^ zeros
		odd, whole = nonDigits(high)|nonDigits(low), value(high)*1e8+value(low)
	default:
		return strconv.Atoi(s)
	}
	if odd != 0 {
		return strconv.Atoi(s)
	}
	return int(whole ^ -minus + minus), nil
}

// Float returns what [strconv.ParseFloat] does for 64 bits, errors included.
func Float(s string) (float64, error) {
	n := len(s)
	if n < 2 || n > 8 || !raw.CanLoad16(s) {
		return loopFloat(s)
	}
	x, _ := raw.Load16(s)
	x, minus, signed := digits(x, n)
	decimals := 0
	if odd := nonDigits(x); odd != 0 {
		at := bits.TrailingZeros64(odd) & 56
		if odd&(odd-1) != 0 || byte(x>>at) != '.'^'0' || n-int(signed) == 1 {
			return strconv.ParseFloat(s, 64)
		}
		// Move the digits that come before the point up over it.
		upToPoint := odd ^ (odd - 1)
		x, decimals = x<<8&upToPoint|x&^upToPoint, 7-at/8
	}
	return scale(value(x), decimals, minus), nil
}

// loopFloat is Float for what does not fit one load.
func loopFloat(s string) (float64, error) {
	if len(s) > len("-.")+15 {
		return strconv.ParseFloat(s, 64)
	}
	var whole, minus uint64
	start, point, count := 0, len(s)-1, 0
	if s != "" && s[0] == '-' {
		start, minus = 1, 1
	}
	for i := start; i < len(s); i++ {
		switch d := s[i] - '0'; {
		case d <= 9 && count < 15: // below 2**53
			whole = 10*whole + uint64(d)
			count++
		case s[i] == '.' && point == len(s)-1:
			point = i
		default:
			return strconv.ParseFloat(s, 64)
		}
	}
	if count == 0 {
		return strconv.ParseFloat(s, 64)
	}
	return scale(whole, len(s)-1-point, minus), nil
}

// scale places the point and the sign. Both sides of its division are exact,
// so it rounds once, as strconv does.
func scale(whole uint64, decimals int, minus uint64) float64 {
	return float64(int64(whole)) / divisors[minus&1][decimals&15]
}

var divisors = func() (d [2][16]float64) {
	for i := range d[0] {
		d[0][i], d[1][i] = math.Pow10(i), -math.Pow10(i)
	}
	return d
}()

func load8(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s)) }

// digits turns the first n bytes of x into digits from 0 to 9, with leading
// zeros to make eight. A sign becomes one more zero. The other results are 0 or 1.
func digits(x uint64, n int) (_, minus, signed uint64) {
	if byte(x) == '-' {
		minus = 1
	}
	if (byte(x)-'+')&^2 == 0 { // + or -
		signed = 1
	}
	return (x ^ zeros) &^ (signed * 0xff) << (-8 * n & 63), minus, signed
}

// nonDigits sets the high bit of each byte that is more than 9, and perhaps of the next.
func nonDigits(x uint64) uint64 { return (x + (0x80-10)*ones | x) & highs }

// value returns the number that eight digits spell, by joining neighbours three times.
func value(x uint64) uint64 {
	x = x * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	x = x * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return x * (10000<<32 + 1) >> 32
}
