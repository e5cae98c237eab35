package agg

import (
	"bytes"
	"errors"
	"slices"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg/internal/builtin"
	"github.com/faro-mapreduce/faro/internal/codec"
)

// A Part is one of the aggregates that make up an R.
type Part[V, R any] struct {
	add         func(*slot, V) error
	merge       func(s, later *slot) error
	result      func(*slot, *R) error
	commutative bool
	err         error
}

// Into returns a part for [Several] that computes agg, and calls set to put its result in an R.
func Into[V, A, T, R any](agg faro.Aggregator[V, A, T], set func(*R, T)) Part[V, R] {
	accs, err := codec.ValueOf[A]()
	if agg.Add == nil || agg.Merge == nil || agg.Result == nil {
		err = errors.New("an Aggregator needs Add, Merge and Result")
	}
	return Part[V, R]{
		add:   func(s *slot, v V) error { return agg.Add(open(s, accs), v) },
		merge: func(s, later *slot) error { return agg.Merge(open(s, accs), open(later, accs)) },
		result: func(s *slot, r *R) error {
			t, err := agg.Result(open(s, accs))
			if err == nil {
				set(r, t)
			}
			return err
		},
		commutative: agg.Commutative,
		err:         err,
	}
}

// Several computes any number of aggregates of each key's values, in one pass and
// one shuffle, and gathers them in an R. It is checked as [faro.Fold] is.
func Several[K, V, R any](d faro.Dataset[faro.Pair[K, V]], parts ...Part[V, R]) faro.Dataset[faro.Pair[K, R]] {
	parts = slices.Clone(parts)
	commutative := true
	for _, part := range parts {
		builtin.Refuse("Several", d, part.err)
		commutative = commutative && part.commutative
	}
	fill := func(s *slots) slots {
		if len(*s) == 0 {
			*s = make(slots, len(parts))
		}
		return *s
	}
	return faro.Fold(d, faro.Aggregator[V, slots, R]{
		Add: func(acc *slots, v V) error {
			all := fill(acc)
			for i := range parts {
				if err := parts[i].add(&all[i], v); err != nil {
					return err
				}
			}
			return nil
		},
		Merge: func(acc, later *slots) (err error) {
			for i, part := range parts {
				err = errors.Join(err, part.merge(&fill(acc)[i], &fill(later)[i]))
			}
			return err
		},
		Result: func(acc *slots) (r R, err error) {
			for i, part := range parts {
				err = errors.Join(err, part.result(&fill(acc)[i], &r))
			}
			return r, err
		},
		Commutative: commutative,
	})
}

type slots []slot

// String keeps encoded bytes out of the combiner check's message.
func (slots) String() string { return "accumulators" }

// A slot holds one part's accumulator. Only the part knows its type, so after a
// shuffle it stays encoded until the part opens it.
type slot struct {
	acc     accumulator
	encoded []byte
}

type accumulator interface{ appendTo([]byte) []byte }

type typed[A any] struct {
	value  A
	encode func([]byte, A) []byte
}

func (t *typed[A]) appendTo(dst []byte) []byte { return t.encode(dst, t.value) }

func open[A any](s *slot, c *codec.Value[A]) *A {
	t, ok := s.acc.(*typed[A])
	if !ok {
		t = &typed[A]{encode: c.Append}
		if len(s.encoded) > 0 {
			t.value, _ = c.Decode(s.encoded)
		}
		*s = slot{acc: t}
	}
	return &t.value
}

func (s *slot) AppendBinary(dst []byte) ([]byte, error) {
	if s.acc != nil {
		return s.acc.appendTo(dst), nil
	}
	return append(dst, s.encoded...), nil
}

func (s *slot) UnmarshalBinary(data []byte) error {
	*s = slot{encoded: bytes.Clone(data)}
	return nil
}
