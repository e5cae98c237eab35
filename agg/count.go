package agg

import (
	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
	"github.com/faro-mapreduce/faro/internal/codec"
)

// Count returns the number of each key's values.
func Count[K, V any](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[faro.Pair[K, int64]] {
	if codec.Flat[V]() {
		return builtin.Fold("Count", d, CountOf[V]())
	}
	// These values would be dear to carry, and nothing looks at them.
	keys := faro.Map(d, func(p faro.Pair[K, V], out *faro.PairEmitter[K, struct{}]) error {
		out.Emit(p.Key, struct{}{})
		return nil
	})
	return builtin.Fold("Count", keys, CountOf[struct{}]())
}

// CountOf is [Count] as an aggregator.
func CountOf[V any]() faro.Aggregator[V, int64, int64] {
	return faro.Aggregator[V, int64, int64]{
		Add:         func(n *int64, _ V) error { *n++; return nil },
		Merge:       func(n, later *int64) error { *n += *later; return nil },
		Result:      func(n *int64) (int64, error) { return *n, nil },
		Commutative: true,
	}
}

// CountDistinct returns the exact number of different values of each key. V must
// be a type that can be a key. The values go through a shuffle of their own, so
// they need not fit in memory.
func CountDistinct[K, V any](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[faro.Pair[K, int64]] {
	return Count(faro.Distinct(d))
}
