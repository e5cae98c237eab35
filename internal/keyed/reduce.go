package keyed

import (
	"errors"

	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Reducer returns the function with which one task reduces each key.
type Reducer[K, V, R any] func(s *engine.Step, emit func(R)) func(key K, values *Group[V]) error

// A CoReducer is a Reducer of two inputs.
type CoReducer[K, A, B, R any] func(s *engine.Step, emit func(R)) func(key K, left *Group[A], right *Group[B]) error

// Reduce returns what reducer makes of each key of in. setsUp says that reducer
// runs user code once per task, and so must not be started for a probe.
func Reduce[P Pair[K, R], K, V, R any](in Input[K, V], label engine.Label, reducer Reducer[K, V, R], setsUp bool) *engine.Flow[P] {
	j, c := in.job, in.combiner
	if in.err == nil && c != nil {
		_, in.err = equality[R](c.Check)
	}
	if j.Refuse(label, in.err) {
		return engine.Broken[P](j)
	}
	var x *engine.Exchange
	switch {
	case c == nil || j.Tuning.NoCombine:
		x = in.plain(label)
	case c.Builtin:
		x = c.exchange(nil)
	case c.Unchecked != "":
		x = c.exchange(nil)
		x.Sealed = c.skipCheck(j)
	case j.Config.VerifyCombiner:
		return verify[P](in, label, reducer, setsUp)
	default:
		x = newSubject(in, label, reducer, setsUp).sampled(c.exchange, true)
	}
	return engine.Gather(label, engine.ByHash, []*engine.Exchange{x}, func(r *engine.Reading, emit func(P)) func() {
		at, groups, values := newKeyReader(r, in.keys), r.Groups[0], newGroup(r.Step, in.values)
		reduce := reducer(r.Step, func(v R) { emit(P{at.key, v}) })
		return func() {
			for r.Key = at.describe; groups.Next(); values.end() {
				values.load(groups)
				if err := reduce(at.enter(groups), values); err != nil {
					r.Fail(err)
				}
			}
		}
	})
}

// CoGroup returns what reducer makes of each key that either input has.
func CoGroup[P Pair[K, R], K, A, B, R any](left Input[K, A], right Input[K, B], label engine.Label, reducer CoReducer[K, A, B, R]) *engine.Flow[P] {
	if left.job.Refuse(label, errors.Join(left.err, right.err)) {
		return engine.Broken[P](left.job)
	}
	return coGroup[P](left, right, label, []*engine.Exchange{left.plain(label), right.plain(label)}, reducer)
}

//go:noinline
func coGroup[P Pair[K, R], K, A, B, R any](left Input[K, A], right Input[K, B], label engine.Label, sides []*engine.Exchange, reducer CoReducer[K, A, B, R]) *engine.Flow[P] {
	return engine.Gather(label, engine.ByHash, sides, func(r *engine.Reading, emit func(P)) func() {
		at, a, b := newKeyReader(r, left.keys), r.Groups[0], r.Groups[1]
		lefts, rights := newGroup(r.Step, left.values), newGroup(r.Step, right.values)
		reduce := reducer(r.Step, func(v R) { emit(P{at.key, v}) })
		next := func(g *shuffle.Groups) bool {
			more := g.Next()
			r.Must(g.Err())
			return more
		}
		return func() {
			r.Key = at.describe
			for moreA, moreB := next(a), next(b); moreA || moreB; {
				inA, inB := moreA, moreB
				if inA && inB {
					order := a.Compare(b)
					inA, inB = order <= 0, order >= 0
				}
				lefts.loadChunk(shuffle.Chunk{})
				rights.loadChunk(shuffle.Chunk{})
				lead := b
				if inA {
					lefts.load(a)
					lead = a
				}
				if inB {
					rights.load(b)
				}
				if err := reduce(at.enter(lead), lefts, rights); err != nil {
					r.Fail(err)
				}
				lefts.end()
				rights.end()
				if inA {
					moreA = next(a)
				}
				if inB {
					moreB = next(b)
				}
			}
		}
	})
}

// A keyReader follows the key that a task is reducing.
type keyReader[K any] struct {
	reading *engine.Reading
	keys    keys[K]
	parts   int
	mutable bool
	stored  []byte
	key     K // for the records that are emitted
}

func newKeyReader[K any](r *engine.Reading, keys keys[K]) *keyReader[K] {
	return &keyReader[K]{reading: r, keys: keys, parts: r.Job().Config.Parts, mutable: codec.Isolator[K]() != nil}
}

// enter moves to the current group of g, and returns its key for user code to own.
func (at *keyReader[K]) enter(g *shuffle.Groups) K {
	r := at.reading
	r.Check()
	r.Totals.ReduceGroups++
	at.stored, at.key = g.Key, at.keys.decode(g.Key)
	if r.Place.Part = g.Part; at.parts > 1 && !r.Partitioned {
		r.Place.Part = at.keys.part(at.key, at.parts)
	}
	if at.mutable {
		return at.keys.decode(g.Key)
	}
	return at.key
}

func (at *keyReader[K]) describe() string { return at.keys.describe(at.stored) }
