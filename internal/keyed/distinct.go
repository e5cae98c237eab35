package keyed

import "github.com/faro-mapreduce/faro/internal/engine"

// Distinct returns the different records, by folding them as keys with no values.
func Distinct[T any](records *engine.Flow[T], label engine.Label) *engine.Flow[T] {
	type nothing = struct{}
	keys := engine.Transform(records, label, func(_ *engine.Step, emit func(pair[T, nothing])) func(T) {
		return func(v T) { emit(pair[T, nothing]{Key: v}) }
	})
	folded := Fold[pair[T, nothing]](keys, label, Aggregator[nothing, nothing, nothing]{
		Add:         func(*nothing, nothing) error { return nil },
		Merge:       func(_, _ *nothing) error { return nil },
		Result:      func(*nothing) (nothing, error) { return nothing{}, nil },
		Commutative: true,
	}, Check{Builtin: true})
	return engine.Transform(folded, label, func(_ *engine.Step, emit func(T)) func(pair[T, nothing]) {
		return func(p pair[T, nothing]) { emit(p.Key) }
	})
}
