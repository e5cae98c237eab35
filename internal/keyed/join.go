package keyed

import "github.com/faro-mapreduce/faro/internal/engine"

// Counters of a join.
const (
	UnmatchedLeft  = "Unmatched left rows"
	UnmatchedRight = "Unmatched right rows"
)

// Rows makes a join's rows: for two values that share a key, and for a value that
// is alone, whose other side is nil. A nil function leaves those rows out. A row
// may hold the pointers, since emitting it copies what they point to.
type Rows[A, B, R any] struct {
	Both, Left, Right func(a *A, b *B) R
}

// Join returns the rows of a join.
//
//go:noinline
func Join[P Pair[K, R], K, A, B, R any](left Input[K, A], right Input[K, B], label engine.Label, rows Rows[A, B, R]) *engine.Flow[P] {
	return CoGroup[P](left, right, label, func(s *engine.Step, emit func(R)) func(K, *Group[A], *Group[B]) error {
		a, b := new(A), new(B)
		return func(_ K, lefts *Group[A], rights *Group[B]) error {
			switch {
			case rights.first.N == 0:
				s.Count(UnmatchedLeft, lefts.each(a, func() {
					if rows.Left != nil {
						emit(rows.Left(a, nil))
					}
				}))
			case lefts.first.N == 0:
				s.Count(UnmatchedRight, rights.each(b, func() {
					if rows.Right != nil {
						emit(rows.Right(nil, b))
					}
				}))
			case rows.Both != nil:
				lefts.each(a, func() {
					s.Check()
					rights.each(b, func() { emit(rows.Both(a, b)) })
				})
			}
			return nil
		}
	})
}

// each calls f with each value in *v, and returns their number.
func (g *Group[V]) each(v *V, f func()) (n int64) {
	var c Cursor[V]
	for c.Start(g, g.Turn); c.More(); n++ {
		*v = c.Next()
		f()
	}
	return n
}
