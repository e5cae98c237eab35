// Package approx has aggregates that trade a little accuracy for a small, fixed
// amount of memory per key. Like those of package agg, their results do not depend
// on where tasks begin and end.
package approx

import (
	"sync"

	"github.com/axiomhq/hyperloglog"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
	"github.com/faro-mapreduce/faro/internal/codec"
)

// CountDistinct estimates the number of different values of each key, with a
// HyperLogLog of about 16 KiB at most. The standard error is 0.8%, and far less
// up to 3,000. V must be a type that can be a key.
func CountDistinct[K, V any](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[faro.Pair[K, int64]] {
	_, err := codec.KeyOf[V]()
	builtin.Refuse("CountDistinct", d, err)
	return builtin.Fold("CountDistinct", d, distinct[V]())
}

// CountDistinctOf is [CountDistinct] of a field, as an aggregator.
func CountDistinctOf[V, F any](field func(V) F) faro.Aggregator[V, *hyperloglog.Sketch, int64] {
	return builtin.Of(field, distinct[F]())
}

// surelySparse is a count up to which a sketch keeps its hashes one by one, in
// whatever order they came. Somewhere above, it turns to registers.
const surelySparse = 3000

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func distinct[V any]() faro.Aggregator[V, *hyperloglog.Sketch, int64] {
	keys, err := codec.KeyOf[V]()
	return faro.Aggregator[V, *hyperloglog.Sketch, int64]{
		Add: func(s **hyperloglog.Sketch, v V) error {
			if err != nil {
				return err
			}
			if *s == nil {
				*s = hyperloglog.New()
			}
			buf := buffers.Get().(*[]byte)
			*buf = keys.AppendLast((*buf)[:0], v)
			(*s).Insert(*buf)
			buffers.Put(buf)
			return nil
		},
		Merge: func(s, later **hyperloglog.Sketch) error {
			if *s == nil {
				*s = *later
				return nil
			}
			return (*s).Merge(*later)
		},
		Result: func(s **hyperloglog.Sketch) (int64, error) {
			if *s == nil {
				return 0, nil
			}
			if n := (*s).Estimate(); n <= surelySparse {
				return int64(n), nil
			}
			registers := hyperloglog.NewNoSparse()
			err := registers.Merge(*s)
			return int64(registers.Estimate()), err
		},
		Commutative: true,
	}
}
