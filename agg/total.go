package agg

import (
	"math"
	"math/big"
	"math/bits"
)

// A total is a sum of floating-point numbers that is the same in any order.
//
// Plain addition rounds at every step, so its result depends on where tasks begin
// and end; compensated addition only makes that rarer. Here each term is cut, at
// fixed powers of two, into digits of 64 bits, and each column of digits is summed
// exactly, with no carries between columns. Only the three columns that the largest
// term calls for are kept. So whenever that term arrives, what is left is the exact
// sum of every term's digits in those columns, and it is rounded once, at the end.
//
// Nothing is lost of a term that is at least 2^-64 times the largest.
type total struct {
	Columns [3]wide // most significant first
	Top     uint32  // the number of the first; column c has the unit 2^(64c - bias)
	Special float32 // the sum of the terms that are infinite or NaN
}

// bias is a multiple of 64 that keeps the square of the least float64 above column 0.
const bias = 64 * 36

// A term is ±mantissa × 2^exponent.
type term struct {
	sign     int64 // 0 or -1; signs are as good as random, so they are applied without a branch
	mantissa uint64
	exponent int
}

// termOf returns n exactly, if it is finite.
func termOf[N Number](n N) term {
	switch {
	case isFloat[N]():
		return floatTerm(float64(n))
	case n < 0:
		return term{-1, -uint64(n), 0}
	}
	return term{0, uint64(n), 0}
}

func floatTerm(x float64) term {
	b := math.Float64bits(x)
	mantissa, exponent := b&(1<<52-1), int(b>>52&0x7ff)
	if exponent == 0 {
		return term{int64(b) >> 63, mantissa, -1074}
	}
	return term{int64(b) >> 63, mantissa | 1<<52, exponent - 1075}
}

// digits returns the two digits of x's magnitude, and the column of the first.
func (x term) digits() (column uint32, high, low uint64) {
	at := uint32(x.exponent + bias)
	return at/64 + 1, x.mantissa >> 1 >> (^at % 64), x.mantissa << (at % 64)
}

func addNumber[N Number](t *total, n N) {
	if isFloat[N]() {
		t.addFloat(float64(n))
	} else {
		t.add(termOf(n))
	}
}

func (t *total) addFloat(f float64) {
	x := floatTerm(f)
	switch column, high, low := x.digits(); {
	case !(math.Abs(f) <= math.MaxFloat64):
		t.Special += float32(f)
	case column == t.Top: // as it is for all numbers from 2^-12 to 2^52
		t.Columns[0].addDigit(high, x.sign)
		t.Columns[1].addDigit(low, x.sign)
	default:
		t.add(x)
	}
}

func (t *total) add(x term) {
	if x.mantissa == 0 {
		return
	}
	column, high, low := x.digits()
	if column > t.Top {
		t.raise(column)
	}
	i := t.Top - column
	if i < 3 {
		t.Columns[i].addDigit(high, x.sign)
	}
	if i < 2 {
		t.Columns[i+1].addDigit(low, x.sign)
	}
}

// raise makes top the first column, and drops those that no longer fit.
func (t *total) raise(top uint32) {
	old := t.Columns
	t.Columns = [3]wide{}
	copy(t.Columns[min(top-t.Top, 3):], old[:])
	t.Top = top
}

func (t *total) merge(other total) {
	top := max(t.Top, other.Top)
	t.raise(top)
	other.raise(top)
	for i, column := range other.Columns {
		t.Columns[i].add(column)
	}
	t.Special += other.Special
}

// exponent returns that of the last column's unit.
func (t *total) exponent() int { return (int(t.Top)-2)*64 - bias }

// whole returns a total of integers, which all fall in the middle column.
func (t *total) whole() wide { return t.Columns[1] }

// over returns t/n. The sum is rounded to nearest, and does not overflow unless the result does.
func (t *total) over(n int64) float64 {
	if t.Special != 0 {
		return float64(t.Special)
	}
	digits, sign := t.carry(1), 1.0
	if int64(digits[0]) < 0 {
		digits, sign = t.carry(-1), -1
	}
	exponent := t.exponent() + 3*64
	for range 3 {
		if digits[0] == 0 {
			digits, exponent = [4]uint64{digits[1], digits[2], digits[3]}, exponent-64
		}
	}
	shift := bits.LeadingZeros64(digits[0])
	leading := digits[0]<<shift | digits[1]>>(64-shift)
	if digits[1]<<shift|digits[2]|digits[3] != 0 {
		leading |= 1 // enough to break a tie the right way
	}
	return math.Ldexp(sign*float64(leading)/float64(n), exponent-shift)
}

// carry returns t times sign as one number in two's complement, most significant digit first.
func (t *total) carry(sign int) (digits [4]uint64) {
	var sum wide
	for i := 2; i >= 0; i-- {
		if sign > 0 {
			sum.add(t.Columns[i])
		} else {
			sum.subtract(t.Columns[i])
		}
		digits[i+1], sum = sum.Low, widen(sum.High)
	}
	digits[0] = sum.Low
	return digits
}

// big returns t's finite part, with enough precision to take products of totals exactly.
func (t *total) big() *big.Float {
	n := new(big.Int)
	for _, column := range t.Columns {
		n.Add(n.Lsh(n, 64), column.big())
	}
	f := new(big.Float).SetPrec(512).SetInt(n)
	return f.SetMantExp(f, t.exponent())
}
