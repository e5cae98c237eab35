package agg

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
)

// Variance returns the sample variance of each key's values, which divides by
// n-1, as SQL's does. For a single value it is NaN. It stays accurate where the
// values are large and close together.
func Variance[K any, N Number](d faro.Dataset[faro.Pair[K, N]]) faro.Dataset[faro.Pair[K, float64]] {
	return builtin.Fold("Variance", d, variance[N](1))
}

// PopulationVariance is like [Variance], but divides by n.
func PopulationVariance[K any, N Number](d faro.Dataset[faro.Pair[K, N]]) faro.Dataset[faro.Pair[K, float64]] {
	return builtin.Fold("PopulationVariance", d, variance[N](0))
}

// VarianceOf is the [Variance] of a field, as an aggregator.
func VarianceOf[V any, N Number](field func(V) N) faro.Aggregator[V, moments, float64] {
	return builtin.Of(field, variance[N](1))
}

// moments feeds the textbook formula, n·Σx² - (Σx)². In floating point that cancels
// badly, and Welford's method depends on the order; on totals it does neither.
type moments struct {
	Count        int64
	Sum, Squares total
}

func variance[N Number](lostDegrees int64) faro.Aggregator[N, moments, float64] {
	return faro.Aggregator[N, moments, float64]{
		Add: func(m *moments, n N) error {
			m.Count++
			addNumber(&m.Sum, n)
			x := termOf(n)
			high, low := bits.Mul64(x.mantissa, x.mantissa)
			m.Squares.add(term{mantissa: high, exponent: 2*x.exponent + 64})
			m.Squares.add(term{mantissa: low, exponent: 2 * x.exponent})
			return nil
		},
		Merge: func(m, later *moments) error {
			m.Count += later.Count
			m.Sum.merge(later.Sum)
			m.Squares.merge(later.Squares)
			return nil
		},
		Result: func(m *moments) (float64, error) {
			if m.Count <= lostDegrees || m.Sum.Special != 0 {
				return math.NaN(), nil
			}
			n, sum, v := new(big.Float).SetInt64(m.Count), m.Sum.big(), m.Squares.big()
			v.Sub(v.Mul(v, n), sum.Mul(sum, sum))
			v.Quo(v.Quo(v, n), new(big.Float).SetInt64(m.Count-lostDegrees))
			result, _ := v.Float64()
			return max(result, 0), nil
		},
		Commutative: true,
	}
}
