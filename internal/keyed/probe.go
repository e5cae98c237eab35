package keyed

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Check says how a combiner is to be checked.
type Check struct {
	Builtin   bool   // it is faro's own, and needs neither a check nor a mention
	Unchecked string // why it is not, if so
	Equal     any    // a func(a, b R) bool for the reducer's results, if any
}

// equality returns the user's way to compare two results, or nil.
func equality[R any](c Check) (func(a, b any) bool, error) {
	if c.Equal == nil {
		return nil, nil
	}
	equal, ok := c.Equal.(func(a, b R) bool)
	if !ok {
		return nil, fmt.Errorf("CompareWith was given a %T, but the results to compare are of type %v", c.Equal, reflect.TypeFor[R]())
	}
	return func(a, b any) bool { return equal(unbox[R](a), unbox[R](b)) }, nil
}

// unbox undoes a conversion to any, even that of a nil interface.
func unbox[T any](v any) T {
	t, _ := v.(T)
	return t
}

func (c *combiner[K, V]) skipCheck(j *engine.Job) func() error {
	return func() error {
		j.AddCheck(engine.CheckReport{Label: c.label, Skipped: c.Unchecked})
		return nil
	}
}

// A subject is a combiner and a reducer with their types erased. The check is
// not hot, and every job would otherwise compile it again for its own types.
type subject struct {
	job                       *engine.Job
	combineLabel, reduceLabel engine.Label
	setsUp                    bool // the reducer runs user code once per task

	describe func(key []byte) string
	decode   func(src []byte) (value any, rest []byte)
	// combine and reduce start a function for one task. What they emit is the caller's.
	combine func(s *engine.Step, emit func(value []byte)) call
	reduce  func(s *engine.Step, emit func(result any)) call

	equal         func(a, b any) bool // the user's, if any
	equalTakesRaw bool                // it suits the combiner's output too
}

// A call runs a combiner or reducer on one key, and fails its step on an error.
type call func(key []byte, values stored)

// stored is a key's encoded values: a chunk, and perhaps more of the current group of rest.
type stored struct {
	first shuffle.Chunk
	rest  *shuffle.Groups
}

func storedOf(values [][]byte) (s stored) {
	for _, v := range values {
		s.first.Data = append(s.first.Data, v...)
	}
	s.first.N = len(values)
	return s
}

func newSubject[K, V, R any](in Input[K, V], label engine.Label, reducer Reducer[K, V, R], setsUp bool) *subject {
	start := func(s *engine.Step, fn func(K, *Group[V]) error) call {
		g := newGroup(s, in.values)
		return func(key []byte, values stored) {
			g.first, g.rest = values.first, values.rest
			if err := fn(in.keys.decode(key), g); err != nil {
				s.Fail(err)
			}
			g.end()
		}
	}
	equal, _ := equality[R](in.combiner.Check) // Reduce has reported any error
	return &subject{
		job: in.job, combineLabel: in.combiner.label, reduceLabel: label, setsUp: setsUp,
		describe: in.keys.describe,
		decode:   func(src []byte) (any, []byte) { return in.values.Decode(src) },
		combine: func(s *engine.Step, emit func([]byte)) call {
			return start(s, in.combiner.combine(s, func(v V) { emit(in.values.Append(nil, v)) }))
		},
		reduce: func(s *engine.Step, emit func(any)) call {
			isolate := codec.Isolator[R]()
			return start(s, reducer(s, func(r R) {
				if isolate != nil {
					r = isolate(r)
				}
				emit(r)
			}))
		},
		equal: equal, equalTakesRaw: reflect.TypeFor[V]() == reflect.TypeFor[R](),
	}
}

// probe tests the combiner on samples of what the map emitted, and reports how far it got.
func (s *subject) probe(samples []check.Sample) (engine.CheckReport, error) {
	report := engine.CheckReport{Label: s.combineLabel}
	functions := check.Subject{
		Key: s.describe,
		Decode: func(encoded []byte) any {
			v, _ := s.decode(encoded)
			return v
		},
		Combine: probing(s.job, s.combineLabel, s.combine),
		Equal:   s.equal,
	}
	if !s.setsUp {
		functions.Reduce = probing(s.job, s.reduceLabel, s.reduce)
	} else if s.equal != nil && !s.equalTakesRaw {
		report.Skipped = "its equality is for the results of a reducer with per-task set-up, which is not probed"
		return report, nil
	}
	result, err := check.Probe(s.job.Context(), samples, functions)
	report.Keys, report.Values, report.Skipped = int64(result.Keys), int64(result.Values), result.Skipped
	if mismatch, ok := errors.AsType[*check.Mismatch](err); ok {
		report.Failed, err = true, fmt.Errorf("%v: %w", s.combineLabel, s.advise(mismatch))
	}
	return report, err
}

// probing returns a function that makes one call outside any stage, where it touches no counter and no output.
func probing[T any](j *engine.Job, label engine.Label, start func(*engine.Step, func(T)) call) func([]byte, [][]byte) ([]T, error) {
	return func(key []byte, values [][]byte) (emitted []T, err error) {
		err = j.Probe(label, func(s *engine.Step) {
			start(s, func(v T) { emitted = append(emitted, v) })(key, storedOf(values))
		})
		return emitted, err
	}
}

const foldAdvice = `A key's values may be added to several accumulators, which are then merged. Merge
must leave in acc what Add would have, had it been given both lots of values in
order. Package agg has the usual aggregates ready made. If this one is approximate
on purpose, give it faro.CompareWith or faro.Unchecked.`

// advise suits m's advice to a fold, which is its own combiner and reducer.
func (s *subject) advise(m *check.Mismatch) *check.Mismatch {
	if s.combineLabel == s.reduceLabel {
		m.Advice = foldAdvice
	}
	return m
}

// sampled returns the combiner's exchange, which probes it once all records are in.
// A probe that passes is reported only if it is the whole check.
func (s *subject) sampled(exchange func(func() *check.Sampler) *engine.Exchange, whole bool) (x *engine.Exchange) {
	x = exchange(func() *check.Sampler { return x.NewSampler() })
	x.Sealed = func() error {
		report, err := s.probe(x.Samples())
		if whole || report.Failed {
			s.job.AddCheck(report)
		}
		return err
	}
	return x
}
