package faro

import (
	"cmp"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/keyed"
)

// Combine lets f shrink each key's values before they are shuffled to [Reduce].
//
// f may run any number of times, or never, on any run of neighbouring values and
// on its own output. What it emits takes their place, so it must be associative,
// but need not be commutative. Max is fine; a mean is not.
//
// faro tests that on a sample of the job's own data. If f changes what the reducer
// gives, the job fails with a counterexample and publishes nothing.
func Combine[K, V any](d Dataset[Pair[K, V]], f func(key K, values Values[V], out *Emitter[V]) error, options ...CheckOption) Grouped[K, V] {
	label, check := engine.Here("Combine"), checkOf(options)
	return Grouped[K, V]{d, func(pairs *engine.Flow[Pair[K, V]]) keyed.Input[K, V] {
		return keyed.Combine(pairs, label, reducer(f), check)
	}}
}

// An Aggregator turns values of V into a result R, by way of an accumulator A.
// The zero A stands for no values. The functions must not keep their pointers.
type Aggregator[V, A, R any] struct {
	// Add adds a value to acc.
	Add func(acc *A, value V) error
	// Merge adds to acc the values in later, which came after its own.
	Merge func(acc, later *A) error
	// Result returns the answer for all of a key's values.
	Result func(acc *A) (R, error)
	// Commutative says that the order of the values does not matter, which is faster.
	Commutative bool
}

// Fold returns each key with the aggregate of its values, in key order. It is
// [Combine] and [Reduce] in one, and is checked in the same way. Package agg has
// the usual aggregates ready.
func Fold[K, V, A, R any](d Dataset[Pair[K, V]], a Aggregator[V, A, R], options ...CheckOption) Dataset[Pair[K, R]] {
	agg := keyed.Aggregator[V, A, R]{Add: a.Add, Merge: a.Merge, Result: a.Result, Commutative: a.Commutative}
	return dataset(keyed.Fold[Pair[K, R]](d.flow(), engine.Here("Fold"), agg, checkOf(options)))
}

// A CheckOption changes how a combiner is checked.
type CheckOption struct{ check keyed.Check }

// Unchecked turns the check off, as for a combiner that is approximate on
// purpose. The job's summary gives the reason.
func Unchecked(reason string) CheckOption {
	return CheckOption{keyed.Check{Unchecked: cmp.Or(reason, "no reason was given")}}
}

// CompareWith makes the check ask equal whether two of the reducer's results are
// the same answer.
func CompareWith[R any](equal func(a, b R) bool) CheckOption {
	return CheckOption{keyed.Check{Equal: equal}}
}

func checkOf(options []CheckOption) (c keyed.Check) {
	for _, o := range options {
		if c.Unchecked = cmp.Or(o.check.Unchecked, c.Unchecked); o.check.Equal != nil {
			c.Equal = o.check.Equal
		}
	}
	return c
}
