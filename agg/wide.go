package agg

import (
	"fmt"
	"math/big"
	"math/bits"
)

// A wide is an integer of 128 bits, which no sum of 64-bit numbers can overflow.
type wide struct {
	Low  uint64
	High int64
}

func widen[N Number](n N) wide {
	if n < 0 {
		return wide{uint64(n), -1}
	}
	return wide{Low: uint64(n)}
}

func (w *wide) add(x wide) {
	var carry uint64
	w.Low, carry = bits.Add64(w.Low, x.Low, 0)
	w.High += x.High + int64(carry)
}

// addDigit adds digit if sign is 0, and subtracts it if sign is -1.
func (w *wide) addDigit(digit uint64, sign int64) {
	var carry uint64
	w.Low, carry = bits.Add64(w.Low, digit^uint64(sign), uint64(sign&1))
	w.High += sign + int64(carry)
}

func (w *wide) subtract(x wide) {
	var borrow uint64
	w.Low, borrow = bits.Sub64(w.Low, x.Low, 0)
	w.High -= x.High + int64(borrow)
}

// narrow returns w as an N, if it fits.
func narrow[N Number](w wide) (N, error) {
	n := N(w.Low)
	if widen(n) != w {
		return 0, fmt.Errorf("the sum %v overflows %T", w.big(), n)
	}
	return n, nil
}

func (w wide) big() *big.Int {
	n := big.NewInt(w.High)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(w.Low))
}

// mean returns w/n.
func (w wide) mean(n int64) float64 {
	if small := int64(w.Low); widen(small) == w {
		return float64(small) / float64(n)
	}
	sum, _ := w.big().Float64()
	return sum / float64(n)
}
