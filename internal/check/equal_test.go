package check

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"
)

func TestSame(t *testing.T) {
	type private struct {
		x    float64
		data []byte
		m    map[string][]int
		next *private
	}
	ring := func(x float64) *private { p := &private{x: x}; p.next = p; return p }
	now := time.Now()
	for _, c := range []struct {
		a, b           any
		same, anyOrder bool
	}{
		{1, 1, true, true},
		{1 << 60, 1<<60 + 1, false, false},
		{1, 1.0, false, false},
		{nil, 0, false, false},
		{0.3, 0.30000000000000004, true, true},
		{0.3, 0.30001, false, false},
		{1e-17, -3e-17, true, true},
		{float32(0.3), float32(0.3000001), true, true},
		{math.NaN(), math.NaN(), true, true},
		{math.NaN(), 0.0, false, false},
		{math.Inf(1), math.MaxFloat64, false, false},
		{complex(1, 0.3), complex(1, 0.30000000000000004), true, true},
		{"sum 0.3 of 7", "sum 0.30000000000000004 of 7", true, true},
		{"-0.00", "0.00", true, true},
		{"14.3", "14.4", false, false},
		{"9007199254740993", "9007199254740992", false, false},
		{"ab", "ba", false, false},
		{[]int(nil), []int{}, true, true},
		{[][]int{{1, 2}, {3}}, [][]int{{3}, {2, 1}}, false, true},
		{[]int{1, 1, 2}, []int{1, 2, 2}, false, false},
		{[2]int{1, 2}, [2]int{2, 1}, false, false},
		{map[float64]int{math.NaN(): 1}, map[float64]int{math.NaN(): 1}, true, true},
		{map[string]int{"a": 1}, map[string]int{"b": 1}, false, false},
		{private{data: []byte("a"), m: map[string][]int{"k": {1}}}, private{data: []byte("a"), m: map[string][]int{"k": {1}}}, true, true},
		{private{m: map[string][]int{"k": {1}}}, private{m: map[string][]int{"k": {2}}}, false, false},
		{ring(1), ring(1), true, true},
		{ring(1), ring(2), false, false},
		{ring(1), (*private)(nil), false, false},
		{now, now.UTC(), true, true},
		{now, now.Add(1), false, false},
		{big.NewInt(5), big.NewInt(5), true, true},
	} {
		if same, anyOrder := Same(c.a, c.b), SameInAnyOrder(c.a, c.b); same != c.same || anyOrder != c.anyOrder {
			t.Errorf("%s and %s: same %t, in any order %t", Show(c.a), Show(c.b), same, anyOrder)
		}
	}
}

func TestLongListsPairOffInFewComparisons(t *testing.T) {
	const n = 2000
	left, right, comparisons := rand.Perm(n), rand.Perm(n), 0
	same := func(i, j int) bool { comparisons++; return left[i] == right[j] }
	if !pairOff(n, same, func(i int) (_, _ any) { return left[i], right[i] }) || comparisons != n {
		t.Errorf("%d comparisons", comparisons)
	}
}
