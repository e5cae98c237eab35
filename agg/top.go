package agg

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
	"github.com/faro-mapreduce/faro/internal/keyed"
)

// Top returns the k values of each key for which by is greatest. The
// greatest comes first, and equals come in input order.
func Top[K, V any, F cmp.Ordered](d faro.Dataset[faro.Pair[K, V]], k int, by func(V) F) faro.Dataset[faro.Pair[K, []V]] {
	if k < 1 {
		builtin.Refuse("Top", d, fmt.Errorf("k is %d; it must be at least 1", k))
	}
	trim := func(s *shortlist[V, F]) {
		slices.SortStableFunc(s.Values, func(a, b V) int { return cmp.Compare(by(b), by(a)) })
		if len(s.Values) >= k {
			s.Values = slices.Delete(s.Values, k, len(s.Values))
			s.Bar = choice[F]{by(s.Values[k-1]), true}
		}
	}
	add := func(s *shortlist[V, F], v V) {
		if !s.Bar.Made || cmp.Less(s.Bar.Value, by(v)) {
			if s.Values = append(s.Values, v); len(s.Values)/2 >= k {
				trim(s)
			}
		}
	}
	return builtin.FoldInternal("Top", d, keyed.Aggregator[V, shortlist[V, F], []V]{
		Add: func(s *shortlist[V, F], v V) error { add(s, v); return nil },
		Merge: func(s, later *shortlist[V, F]) error {
			for _, v := range later.Values {
				add(s, v)
			}
			return nil
		},
		Result: func(s *shortlist[V, F]) ([]V, error) { trim(s); return s.Values, nil },
		Unfold: func(s *shortlist[V, F]) []V { trim(s); return s.Values },
	})
}

// A shortlist is sorted and cut down to k whenever it reaches 2k. Unlike a heap,
// that keeps equals in order with no sequence numbers.
type shortlist[V, F any] struct {
	Values []V
	Bar    choice[F] // what a new value has to beat
}
