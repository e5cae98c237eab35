package keyed

import (
	"fmt"
	"iter"
	"slices"

	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// verify shuffles in both with and without its combiner, reduces every key both
// ways, and fails where the answers differ. The sample is probed first all the
// same: it tries groupings that this run may not, and finds smaller examples.
func verify[P Pair[K, R], K, V, R any](in Input[K, V], label engine.Label, reducer Reducer[K, V, R], setsUp bool) *engine.Flow[P] {
	s := newSubject(in, label, reducer, setsUp)
	x := s.sampled(in.combiner.exchange, false)
	return engine.Gather(label, engine.ByHash, []*engine.Exchange{in.plain(label), x}, func(r *engine.Reading, emit func(P)) func() {
		at, v := newKeyReader(r, in.keys), newVerifier(s, r)
		return func() {
			r.Key = at.describe
			for v.advance(); v.raw.Next(); {
				at.enter(v.raw)
				for _, result := range v.reduceBothWays() {
					emit(P{at.key, unbox[R](result)})
				}
			}
		}
	})
}

// A verifier is one task of verify. It is also the [check.Evidence] for its current key.
type verifier struct {
	*subject
	step     *engine.Step
	judge    *check.Verifier
	failed   bool
	raw      *shuffle.Groups
	combined *shuffle.Groups // has some of raw's keys
	more     bool            // combined is at a group

	// Only the first of these counts anything, or has its results kept.
	reducePlain, reduceShadow, combineShadow call
	results                                  []any
	partials                                 [][]byte

	values, fed stored
}

func newVerifier(s *subject, r *engine.Reading) *verifier {
	v := &verifier{subject: s, step: r.Step, judge: check.NewVerifier(s.equal), raw: r.Groups[0], combined: r.Groups[1]}
	shadow := func(label engine.Label) *engine.Step { return &engine.Step{Task: r.Task, Label: label, Muted: true} }
	keep := func(result any) { v.results = append(v.results, result) }
	v.reducePlain, v.reduceShadow = s.reduce(r.Step, keep), s.reduce(shadow(s.reduceLabel), keep)
	v.combineShadow = s.combine(shadow(s.combineLabel), func(value []byte) { v.partials = append(v.partials, value) })
	r.Expire(func() {
		s.job.AddCheck(engine.CheckReport{
			Label: s.combineLabel, Full: true, Failed: v.failed,
			Keys: int64(v.judge.Keys), Skipped: v.judge.Skipped,
		})
	})
	return v
}

// advance moves the combined side to its next group, or to the first of a range.
func (v *verifier) advance() {
	v.more = v.combined.Next()
	v.step.Must(v.combined.Err())
}

// reduceBothWays returns the results for the raw side's current key.
func (v *verifier) reduceBothWays() []any {
	v.values, v.fed = current(v.raw), stored{}
	both := v.more && v.raw.Compare(v.combined) == 0
	if both {
		v.fed = current(v.combined)
	}
	if v.fed.first.N == 1 && v.fed.rest == nil { // a table leaves a lone value alone, but it need not
		v.fed = v.combineAll(v.fed)
	}
	plain := v.run(v.reducePlain, v.values)
	if m := v.judge.Compare(plain, v.run(v.reduceShadow, v.fed), v); m != nil {
		v.failed, v.step.Key = true, nil // m names the key
		v.step.Fail(fmt.Errorf("%v: %w", v.combineLabel, v.advise(m)))
	}
	if both {
		v.advance()
	}
	return plain
}

func current(g *shuffle.Groups) stored {
	if g.More {
		return stored{g.First, g}
	}
	return stored{first: g.First}
}

// run calls fn, unless the combiner has left no values, and returns the results.
func (v *verifier) run(fn call, values stored) []any {
	v.results, v.partials = nil, nil
	if values.first.N > 0 {
		fn(v.raw.Key, values)
	}
	return v.results
}

func (v *verifier) combineAll(values stored) stored {
	v.run(v.combineShadow, values)
	return storedOf(v.partials)
}

func (v *verifier) all(values stored) iter.Seq[any] {
	return func(yield func(any) bool) {
		g := Group[any]{step: v.step, codec: &codec.Value[any]{Decode: v.decode}, first: values.first, rest: values.rest}
		var c Cursor[any]
		for c.Start(&g, g.Turn); c.More(); {
			if !yield(c.Next()) {
				return
			}
		}
	}
}

func (v *verifier) Key() string             { return v.describe(v.raw.Key) }
func (v *verifier) Values() iter.Seq[any]   { return v.all(v.values) }
func (v *verifier) Partials() iter.Seq[any] { return v.all(v.fed) }
func (v *verifier) Reduce() []any           { return v.run(v.reduceShadow, v.values) }

func (v *verifier) Recombine() (whole, parts, answer []any) {
	once := v.combineAll(v.values)
	return slices.Collect(v.all(once)), slices.Collect(v.all(v.combineAll(v.fed))), v.run(v.reduceShadow, once)
}
