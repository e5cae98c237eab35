package faro

import (
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/keyed"
)

// CoGroup calls f once for each key that either dataset has, with its values on
// both sides. It returns what f emits, paired with that key, in key order.
func CoGroup[K, A, B, R any](left Dataset[Pair[K, A]], right Dataset[Pair[K, B]], f func(key K, left Values[A], right Values[B], out *Emitter[R]) error) Dataset[Pair[K, R]] {
	start := func(s *engine.Step, emit func(R)) func(K, *keyed.Group[A], *keyed.Group[B]) error {
		out := newOut[R, *Emitter[R]](s, emit)
		return func(key K, a *keyed.Group[A], b *keyed.Group[B]) error {
			return out.step.Finish(f(key, valuesOf(a), valuesOf(b), out))
		}
	}
	return dataset(keyed.CoGroup[Pair[K, R]](keyed.Plain(left.flow()), keyed.Plain(right.flow()), engine.Here("CoGroup"), start))
}

// Joined is a row of a join.
type Joined[A, B any] struct {
	Left  A
	Right B
}

// The counters in which joins count the rows whose key the other side lacks.
const (
	UnmatchedLeft  = keyed.UnmatchedLeft
	UnmatchedRight = keyed.UnmatchedRight
)

// Join returns a row for each left and right value that share a key: by key, then
// in left order, then in right order. Neither side needs to fit in memory.
func Join[K, A, B any](left Dataset[Pair[K, A]], right Dataset[Pair[K, B]]) Dataset[Pair[K, Joined[A, B]]] {
	return join(left, right, "Join", keyed.Rows[A, B, Joined[A, B]]{
		Both: func(a *A, b *B) Joined[A, B] { return Joined[A, B]{*a, *b} },
	})
}

// LeftJoin is [Join], plus a row with a nil Right for each unmatched left value.
func LeftJoin[K, A, B any](left Dataset[Pair[K, A]], right Dataset[Pair[K, B]]) Dataset[Pair[K, Joined[A, *B]]] {
	row := func(a *A, b *B) Joined[A, *B] { return Joined[A, *B]{*a, b} }
	return join(left, right, "LeftJoin", keyed.Rows[A, B, Joined[A, *B]]{Both: row, Left: row})
}

// FullJoin is [Join], plus a row for each unmatched value, with nil on the other side.
func FullJoin[K, A, B any](left Dataset[Pair[K, A]], right Dataset[Pair[K, B]]) Dataset[Pair[K, Joined[*A, *B]]] {
	row := func(a *A, b *B) Joined[*A, *B] { return Joined[*A, *B]{a, b} }
	return join(left, right, "FullJoin", keyed.Rows[A, B, Joined[*A, *B]]{Both: row, Left: row, Right: row})
}

// AntiJoin returns the records of left whose key is not in right, by key.
func AntiJoin[K, A, B any](left Dataset[Pair[K, A]], right Dataset[Pair[K, B]]) Dataset[Pair[K, A]] {
	return join(left, right, "AntiJoin", keyed.Rows[A, B, A]{Left: func(a *A, _ *B) A { return *a }})
}

func join[K, A, B, R any](left Dataset[Pair[K, A]], right Dataset[Pair[K, B]], op string, rows keyed.Rows[A, B, R]) Dataset[Pair[K, R]] {
	return dataset(keyed.Join[Pair[K, R]](keyed.Plain(left.flow()), keyed.Plain(right.flow()), engine.Here(op), rows))
}
