package agg

import (
	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
)

// Sum returns the sum of each key's values. A sum of integers that does not fit
// in an N is an error; one that only strays outside on the way is not. A sum of
// floating-point numbers is rounded once, at the end.
func Sum[K any, N Number](d faro.Dataset[faro.Pair[K, N]]) faro.Dataset[faro.Pair[K, N]] {
	if isFloat[N]() {
		return builtin.Fold("Sum", d, sum[N]())
	}
	return builtin.Fold("Sum", d, faro.Aggregator[N, wide, N]{
		Add:         func(w *wide, n N) error { w.add(widen(n)); return nil },
		Merge:       func(w, later *wide) error { w.add(*later); return nil },
		Result:      func(w *wide) (N, error) { return narrow[N](*w) },
		Commutative: true,
	})
}

// SumOf is the [Sum] of a field, as an aggregator.
func SumOf[V any, N Number](field func(V) N) faro.Aggregator[V, total, N] {
	return builtin.Of(field, sum[N]())
}

func sum[N Number]() faro.Aggregator[N, total, N] {
	return faro.Aggregator[N, total, N]{
		Add:   func(t *total, n N) error { addNumber(t, n); return nil },
		Merge: func(t, later *total) error { t.merge(*later); return nil },
		Result: func(t *total) (N, error) {
			if isFloat[N]() {
				return N(t.over(1)), nil
			}
			return narrow[N](t.whole())
		},
		Commutative: true,
	}
}

// A counted is a sum, and the number of its terms.
type counted[S any] struct {
	Sum   S
	Count int64
}

// Mean returns the mean of each key's values. It cannot overflow.
func Mean[K any, N Number](d faro.Dataset[faro.Pair[K, N]]) faro.Dataset[faro.Pair[K, float64]] {
	if isFloat[N]() {
		return builtin.Fold("Mean", d, mean[N]())
	}
	return builtin.Fold("Mean", d, faro.Aggregator[N, counted[wide], float64]{
		Add:         func(c *counted[wide], n N) error { c.Sum.add(widen(n)); c.Count++; return nil },
		Merge:       func(c, later *counted[wide]) error { c.Sum.add(later.Sum); c.Count += later.Count; return nil },
		Result:      func(c *counted[wide]) (float64, error) { return c.Sum.mean(c.Count), nil },
		Commutative: true,
	})
}

// MeanOf is the [Mean] of a field, as an aggregator.
func MeanOf[V any, N Number](field func(V) N) faro.Aggregator[V, counted[total], float64] {
	return builtin.Of(field, mean[N]())
}

func mean[N Number]() faro.Aggregator[N, counted[total], float64] {
	return faro.Aggregator[N, counted[total], float64]{
		Add:         func(c *counted[total], n N) error { addNumber(&c.Sum, n); c.Count++; return nil },
		Merge:       func(c, later *counted[total]) error { c.Sum.merge(later.Sum); c.Count += later.Count; return nil },
		Result:      func(c *counted[total]) (float64, error) { return c.Sum.over(c.Count), nil },
		Commutative: true,
	}
}
