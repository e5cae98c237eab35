// Package builtin connects the ready-made aggregates to the engine.
package builtin

import (
	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/keyed"
)

// Fold is [faro.Fold] under another name, for an aggregator that needs no check.
func Fold[K, V, A, R any](name string, d faro.Dataset[faro.Pair[K, V]], agg faro.Aggregator[V, A, R]) faro.Dataset[faro.Pair[K, R]] {
	return FoldInternal(name, d, keyed.Aggregator[V, A, R]{Add: agg.Add, Merge: agg.Merge, Result: agg.Result, Commutative: agg.Commutative})
}

// FoldInternal is [Fold] for an aggregator that uses more than the public API has.
func FoldInternal[K, V, A, R any](name string, d faro.Dataset[faro.Pair[K, V]], agg keyed.Aggregator[V, A, R]) faro.Dataset[faro.Pair[K, R]] {
	records := engine.Handle[faro.Pair[K, V]](d).Flow()
	results := keyed.Fold[faro.Pair[K, R]](records, engine.Here(name), agg, keyed.Check{Builtin: true})
	return faro.Dataset[faro.Pair[K, R]](results.Handle())
}

// Refuse fails d's job before it reads anything, if err is not nil.
func Refuse[T any](name string, d faro.Dataset[T], err error) {
	engine.Handle[T](d).Flow().Job().Refuse(engine.Here(name), err)
}

// Of returns agg applied to one field of each value.
func Of[V, F, A, R any](field func(V) F, agg faro.Aggregator[F, A, R]) faro.Aggregator[V, A, R] {
	return faro.Aggregator[V, A, R]{
		Add:         func(acc *A, v V) error { return agg.Add(acc, field(v)) },
		Merge:       agg.Merge,
		Result:      agg.Result,
		Commutative: agg.Commutative,
	}
}
