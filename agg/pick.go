package agg

import (
	"cmp"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
)

// Min returns the least of each key's values.
func Min[K any, V cmp.Ordered](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[faro.Pair[K, V]] {
	return builtin.Fold("Min", d, least[V]())
}

// Max returns the greatest of each key's values.
func Max[K any, V cmp.Ordered](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[faro.Pair[K, V]] {
	return builtin.Fold("Max", d, greatest[V]())
}

// MinOf is the [Min] of a field, as an aggregator.
func MinOf[V any, F cmp.Ordered](field func(V) F) faro.Aggregator[V, choice[F], F] {
	return builtin.Of(field, least[F]())
}

// MaxOf is the [Max] of a field, as an aggregator.
func MaxOf[V any, F cmp.Ordered](field func(V) F) faro.Aggregator[V, choice[F], F] {
	return builtin.Of(field, greatest[F]())
}

// MinBy returns the first of each key's values for which by is least.
func MinBy[K, V any, F cmp.Ordered](d faro.Dataset[faro.Pair[K, V]], by func(V) F) faro.Dataset[faro.Pair[K, V]] {
	return builtin.Fold("MinBy", d, picker(false, func(c *choice[V], v V) error {
		if !c.Made || isLessNaNLast(by(v), by(c.Value)) {
			*c = choice[V]{v, true}
		}
		return nil
	}))
}

// MaxBy returns the first of each key's values for which by is greatest.
func MaxBy[K, V any, F cmp.Ordered](d faro.Dataset[faro.Pair[K, V]], by func(V) F) faro.Dataset[faro.Pair[K, V]] {
	return builtin.Fold("MaxBy", d, picker(false, func(c *choice[V], v V) error {
		if !c.Made || cmp.Less(by(c.Value), by(v)) {
			*c = choice[V]{v, true}
		}
		return nil
	}))
}

// First returns each key's first value in input order.
func First[K, V any](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[faro.Pair[K, V]] {
	return builtin.Fold("First", d, picker(false, func(c *choice[V], v V) error {
		if !c.Made {
			*c = choice[V]{v, true}
		}
		return nil
	}))
}

// Last returns each key's last value in input order.
func Last[K, V any](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[faro.Pair[K, V]] {
	return builtin.Fold("Last", d, picker(false, func(c *choice[V], v V) error {
		*c = choice[V]{v, true}
		return nil
	}))
}

// A choice is the best value so far.
type choice[V any] struct {
	Value V
	Made  bool
}

// picker returns the aggregator that keeps whichever value consider chooses.
func picker[V any](commutative bool, consider func(*choice[V], V) error) faro.Aggregator[V, choice[V], V] {
	return faro.Aggregator[V, choice[V], V]{
		Add: consider,
		Merge: func(c, later *choice[V]) error {
			if !later.Made {
				return nil
			}
			return consider(c, later.Value)
		},
		Result:      func(c *choice[V]) (V, error) { return c.Value, nil },
		Commutative: commutative,
	}
}

func least[V cmp.Ordered]() faro.Aggregator[V, choice[V], V] {
	return picker(true, func(c *choice[V], v V) error {
		if c.Made {
			v = minIgnoringNaN(c.Value, v)
		}
		*c = choice[V]{v, true}
		return nil
	})
}

func greatest[V cmp.Ordered]() faro.Aggregator[V, choice[V], V] {
	return picker(true, func(c *choice[V], v V) error {
		if c.Made {
			v = maxIgnoringNaN(c.Value, v)
		}
		*c = choice[V]{v, true}
		return nil
	})
}
