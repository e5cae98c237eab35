package agg

import (
	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
)

// A Summary describes a key's values.
type Summary[N Number] struct {
	Count int64
	Min   N
	Mean  float64
	Max   N
}

// Summarize returns what [Count], [Min], [Mean] and [Max] would, at the cost of one of them.
func Summarize[K any, N Number](d faro.Dataset[faro.Pair[K, N]]) faro.Dataset[faro.Pair[K, Summary[N]]] {
	if isFloat[N]() {
		return builtin.Fold("Summarize", d, summarizer(
			func(s *spread[N, total], n N) error { s.cover(n, n, 1); s.Sum.addFloat(float64(n)); return nil },
			(*total).merge, (*total).over))
	}
	return builtin.Fold("Summarize", d, summarizer(
		func(s *spread[N, wide], n N) error { s.cover(n, n, 1); s.Sum.add(widen(n)); return nil },
		(*wide).add, (*wide).mean))
}

type spread[N Number, S any] struct {
	Count    int64
	Min, Max N
	Sum      S
}

// cover takes in count values that lie between low and high.
func (s *spread[N, S]) cover(low, high N, count int64) {
	switch {
	case s.Min < low && high < s.Max: // nearly always
	case s.Count == 0:
		s.Min, s.Max = low, high
	default:
		s.Min, s.Max = minIgnoringNaN(s.Min, low), maxIgnoringNaN(s.Max, high)
	}
	s.Count += count
}

func summarizer[N Number, S any](add func(*spread[N, S], N) error, merge func(*S, S), mean func(*S, int64) float64) faro.Aggregator[N, spread[N, S], Summary[N]] {
	return faro.Aggregator[N, spread[N, S], Summary[N]]{
		Add: add,
		Merge: func(s, later *spread[N, S]) error {
			s.cover(later.Min, later.Max, later.Count)
			merge(&s.Sum, later.Sum)
			return nil
		},
		Result: func(s *spread[N, S]) (Summary[N], error) {
			return Summary[N]{s.Count, s.Min, mean(&s.Sum, s.Count), s.Max}, nil
		},
		Commutative: true,
	}
}
