package check

import (
	"context"
	"fmt"
	"slices"
)

// A trial compares the reducer's answer for some raw values with its answers after each grouping of them.
type trial struct {
	Sample
	seed     uint64
	repeated bool // the values are a sample's, several times over

	tolerance tolerance
	plain     answer
	outcomes  []outcome
}

// An answer is the output of one call of the reducer.
type answer struct {
	results []any
	err     error
}

// An outcome is what came of one grouping.
type outcome struct {
	answer
	grouping grouping
	fed      [][]byte // what the reducer was given
	rounding bool     // fed differs from the first outcome's by rounding alone
}

// A prober runs trials.
type prober struct {
	Subject
	judge
	ctx   context.Context
	alone bool // the combiner stands in for the reducer
}

func (p *prober) decode(encoded [][]byte) []any {
	values := make([]any, len(encoded))
	for i, data := range encoded {
		values[i] = p.Decode(data)
	}
	return values
}

// combine calls the combiner. A key with no values left reaches no function.
func (p *prober) combine(key []byte, values [][]byte) ([][]byte, error) {
	if err := p.ctx.Err(); err != nil || len(values) == 0 {
		return nil, err
	}
	return p.Combine(key, values)
}

func (p *prober) reduce(key []byte, values [][]byte) answer {
	if p.alone {
		combined, err := p.combine(key, values)
		return answer{p.decode(combined), err}
	}
	if err := p.ctx.Err(); err != nil || len(values) == 0 {
		return answer{err: err}
	}
	results, err := p.Reduce(key, values)
	return answer{results, err}
}

// apply returns what is left of a sample's values once they are combined as g says.
func (p *prober) apply(g grouping, s Sample) (left [][]byte, err error) {
	for _, r := range g {
		values := s.Values[r.lo:r.hi]
		if r.parts != nil {
			if values, err = p.apply(r.parts, s); err == nil {
				values, err = p.combine(s.Key, values)
			}
			if err != nil {
				return nil, err
			}
		}
		left = append(left, values...)
	}
	return left, nil
}

func (p *prober) try(s Sample, seed uint64) *trial {
	t := &trial{Sample: s, seed: seed, plain: p.reduce(s.Key, s.Values)}
	t.tolerance, _ = toleranceFor(slices.Values(p.decode(s.Values)))
	for _, g := range groupings(len(s.Values), seed) {
		o := outcome{grouping: g}
		if o.fed, o.err = p.apply(g, s); o.err == nil {
			o.answer = p.reduce(s.Key, o.fed)
		}
		t.outcomes = append(t.outcomes, o)
	}
	if whole := &t.outcomes[0]; p.mayBeRounding(t.tolerance) && whole.err == nil && !p.differs(t, whole) {
		for i := range t.outcomes {
			if o := &t.outcomes[i]; p.differs(t, o) {
				total, err := p.combine(s.Key, o.fed)
				o.rounding = err == nil && equal(p.decode(total), p.decode(whole.fed), t.tolerance, true)
			}
		}
	}
	return t
}

// retry runs t again with other values.
func (p *prober) retry(t *trial, values [][]byte) *trial {
	next := p.try(Sample{t.Key, values}, t.seed)
	next.repeated = t.repeated
	return next
}

// differs reports whether o gave an answer, and not the one for the raw values.
func (p *prober) differs(t *trial, o *outcome) bool {
	want, got := t.plain.results, o.results
	if t.plain.err != nil || o.err != nil || o.rounding {
		return false
	}
	if p.alone && len(want) != len(got) && len(want) > 0 && len(got) > 0 {
		return false // a combiner may leave work undone, and only the reducer could tell
	}
	return !p.same(want, got, t.tolerance)
}

// fault returns the simplest outcome of t that differs, or nil.
func (p *prober) fault(t *trial) *outcome {
	for i := range t.outcomes {
		if o := &t.outcomes[i]; p.differs(t, o) {
			return o
		}
	}
	return nil
}

// steady puts t's raw values to the reducer again, and reports whether it gives the same answer.
func (p *prober) steady(t *trial) bool {
	again := p.reduce(t.Key, t.Values)
	return again.err == nil && p.agrees(t.plain.results, again.results, t.tolerance)
}

// obstacle says why t proves nothing either way, or returns "".
func (p *prober) obstacle(t *trial) string {
	if t.plain.err != nil {
		return fmt.Sprintf("the %s fails on a sample of key %s: %s", p.judged(), p.Key(t.Key), headline(t.plain.err))
	}
	if !p.steady(t) {
		return unsteady(p.judged(), p.Key(t.Key))
	}
	// A failure is no silent wrong answer: if the job meets it, the job reports it.
	failed := slices.IndexFunc(t.outcomes, func(o outcome) bool { return o.err != nil })
	if failed >= 0 && p.fault(t) == nil {
		return fmt.Sprintf("combining a sample of key %s leads to an error: %s", p.Key(t.Key), headline(t.outcomes[failed].err))
	}
	return ""
}

// judged names the function whose answers are compared.
func (p *prober) judged() string {
	if p.alone {
		return "combiner"
	}
	return "reducer"
}
