package faro

import (
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/keyed"
)

// Keyed is what [Reduce] takes: pairs, or what [Combine] or [SortValues] made of them.
type Keyed[K, V any] interface {
	Dataset[Pair[K, V]] | Grouped[K, V]
	holds(Pair[K, V]) // lets Go infer K and V from the data, and so take a generic reducer
}

// Grouped is keyed data that only [Reduce] can read.
type Grouped[K, V any] struct {
	pairs Dataset[Pair[K, V]] // which tells [Keep] that they may be read again
	input func(*engine.Flow[Pair[K, V]]) keyed.Input[K, V]
}

func (Grouped[K, V]) holds(Pair[K, V]) {}
func (Dataset[T]) holds(T)             {}

// Reduce calls f once for each key, with its values. It returns what f emits,
// paired with that key, in key order.
//
// An error or panic fails the job, with the key.
func Reduce[K, V, R any, D Keyed[K, V]](d D, f func(key K, values Values[V], out *Emitter[R]) error) Dataset[Pair[K, R]] {
	return dataset(keyed.Reduce[Pair[K, R]](inputOf[K, V](d), engine.Here("Reduce"), reducer(f), false))
}

// ReduceWith is [Reduce] with state for each task, as [MapWith] has. Since that
// may be a connection, the combiner check leaves such a reducer alone, and only
// compares the combiner with itself.
func ReduceWith[K, V, R any, D Keyed[K, V]](d D, setup func(t *Task) (func(key K, values Values[V], out *Emitter[R]) error, error)) Dataset[Pair[K, R]] {
	start := func(s *engine.Step, emit func(R)) func(K, *keyed.Group[V]) error {
		return reducer(setUp(s, setup))(s, emit)
	}
	return dataset(keyed.Reduce[Pair[K, R]](inputOf[K, V](d), engine.Here("Reduce"), start, true))
}

func inputOf[K, V any](d any) keyed.Input[K, V] {
	if g, ok := d.(Grouped[K, V]); ok {
		return g.input(g.pairs.flow())
	}
	return keyed.Plain(d.(Dataset[Pair[K, V]]).flow())
}

//go:noinline // or the calls in its closure would not be inlined
func reducer[K, V, R any](f func(K, Values[V], *Emitter[R]) error) keyed.Reducer[K, V, R] {
	return func(s *engine.Step, emit func(R)) func(K, *keyed.Group[V]) error {
		out := newOut[R, *Emitter[R]](s, emit)
		return func(key K, g *keyed.Group[V]) error { return out.step.Finish(f(key, valuesOf(g), out)) }
	}
}

// SortValues makes each key's values reach the reducer in the order of by, with
// ties in input order: Hadoop's secondary sort. by returns anything that can be a
// key, such as a struct of several fields or a [Desc]. It must only read the value.
func SortValues[K, V, S any](d Dataset[Pair[K, V]], by func(value V) S) Grouped[K, V] {
	return Grouped[K, V]{d, func(pairs *engine.Flow[Pair[K, V]]) keyed.Input[K, V] { return keyed.SortValues(pairs, by) }}
}
