package agg

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/faro-mapreduce/faro"
)

// foldAtRandom shuffles values, and cuts them into runs whose accumulators are merged.
func foldAtRandom[V, A, R any](r *rand.Rand, a faro.Aggregator[V, A, R], values []V) (R, error) {
	r.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	var fold func([]V) *A
	fold = func(values []V) *A {
		acc := new(A)
		if cut := r.IntN(len(values)); cut > 0 && r.IntN(3) > 0 {
			acc = fold(values[:cut])
			_ = a.Merge(acc, fold(values[cut:]))
			return acc
		}
		for _, v := range values {
			_ = a.Add(acc, v)
		}
		return acc
	}
	return a.Result(fold(values))
}

// randomFloats returns numbers whose exponents lie within span of each other, anywhere in float64's range.
func randomFloats(r *rand.Rand, span int) []float64 {
	values, least := make([]float64, 2+r.IntN(20)), r.IntN(2090-span)-1074
	for i := range values {
		values[i] = math.Ldexp((1+r.Float64())*float64(1-2*r.IntN(2)), least+r.IntN(span))
		if i > 0 && r.IntN(4) == 0 {
			values[i] = -values[r.IntN(i)]
		}
	}
	return values
}

func exactly(x float64) *big.Float { return new(big.Float).SetPrec(1000).SetFloat64(x) }

func TestSumAndVarianceAreCorrectlyRounded(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		values, exact := randomFloats(r, 64), exactly(0)
		for _, v := range values {
			exact.Add(exact, exactly(v))
		}
		want, _ := exact.Float64()
		if got, _ := foldAtRandom(r, sum[float64](), values); got != want {
			t.Fatalf("sum of %v: got %v, want %v", values, got, want)
		}

		n, squares := float64(len(values)), exactly(0)
		for _, v := range values {
			gap := exactly(v)
			gap.Sub(gap.Mul(gap, exactly(n)), exact)
			squares.Add(squares, gap.Mul(gap, gap))
		}
		want, _ = squares.Quo(squares, exactly(n*n*(n-1))).Float64()
		if got, _ := foldAtRandom(r, variance[float64](1), values); got != want {
			t.Fatalf("variance of %v: got %v, want %v", values, got, want)
		}
	}
}

func TestTermsThatAreDroppedAreDroppedInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		values := randomFloats(r, 400)
		a, _ := foldAtRandom(r, sum[float64](), values)
		if b, _ := foldAtRandom(r, sum[float64](), values); a != b {
			t.Fatalf("sum of %v: %v, then %v", values, a, b)
		}
	}
}

func TestEdgesOfFloatingPoint(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	inf, nan, most := math.Inf(1), math.NaN(), math.MaxFloat64
	for _, c := range []struct {
		values              []float64
		sum, mean, variance float64
	}{
		{[]float64{0, 0}, 0, 0, 0},
		{[]float64{7}, 7, 7, nan},
		{[]float64{0.1, 0.1, 0.1, 0.1}, 0.4, 0.1, 0},
		{[]float64{1e15 + 1, 1e15 + 2, 1e15 + 3}, 3e15 + 6, 1e15 + 2, 1},
		{[]float64{most, most}, inf, most, 0},
		{[]float64{most, most, -most, 0}, most, most / 4, inf},
		{[]float64{5e-324, 5e-324}, 1e-323, 5e-324, 0},
		{[]float64{1, -inf}, -inf, -inf, nan},
		{[]float64{inf, 1, -inf}, nan, nan, nan},
		{[]float64{1, nan}, nan, nan, nan},
	} {
		s, _ := foldAtRandom(r, sum[float64](), c.values)
		m, _ := foldAtRandom(r, mean[float64](), c.values)
		v, _ := foldAtRandom(r, variance[float64](1), c.values)
		for _, p := range [][2]float64{{s, c.sum}, {m, c.mean}, {v, c.variance}} {
			if p[0] != p[1] && (!math.IsNaN(p[0]) || !math.IsNaN(p[1])) {
				t.Errorf("%v: sum %v, mean %v, variance %v", c.values, s, m, v)
			}
		}
	}
}

func TestOnlyTheFinalSumCanOverflow(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 20 {
		if got, err := foldAtRandom(r, sum[int64](), []int64{math.MaxInt64, math.MaxInt64, math.MinInt64, math.MinInt64}); got != -2 || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
		if got, err := foldAtRandom(r, sum[int8](), []int8{-128, -128, 127, 1}); got != -128 || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
		if got, err := foldAtRandom(r, sum[uint64](), []uint64{1 << 63, 1<<63 - 1}); got != math.MaxUint64 || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
		if _, err := foldAtRandom(r, sum[int8](), []int8{-128, -1}); err == nil || err.Error() != "the sum -129 overflows int8" {
			t.Errorf("got %v", err)
		}
		if _, err := foldAtRandom(r, sum[uint64](), []uint64{1 << 63, 1 << 63}); err == nil {
			t.Error("2^64 fitted in a uint64")
		}
		if got, _ := foldAtRandom(r, variance[int64](0), []int64{math.MaxInt64, math.MaxInt64 - 2}); got != 1 {
			t.Errorf("the variance of two large integers is %v", got)
		}
	}
}
