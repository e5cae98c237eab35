package check

import (
	"cmp"
	"iter"
)

// A Verifier compares a reducer's two answers for one key after another.
type Verifier struct {
	judge
	Result
}

// NewVerifier returns a Verifier. equal is as in [Subject].
func NewVerifier(equal func(a, b any) bool) *Verifier { return &Verifier{judge: judge{own: equal}} }

// Evidence is what a [Verifier] may ask about a key whose answers differ.
type Evidence interface {
	Key() string
	// Values yields the raw values, and Partials what the combiner made of them.
	Values() iter.Seq[any]
	Partials() iter.Seq[any]
	// Reduce reduces the raw values again.
	Reduce() []any
	// Recombine combines the raw values in one call, and the partials in one call.
	// answer is the reducer's for the first.
	Recombine() (whole, parts, answer []any)
}

// Compare returns a counterexample if the answer with the combiner really differs from the plain one.
func (v *Verifier) Compare(plain, combined []any, e Evidence) *Mismatch {
	v.Keys++
	if v.same(plain, combined, tolerance{}) {
		return nil
	}
	t, n := toleranceFor(e.Values())
	if t.noise *= max(1, float64(n)/termsPerTolerance); v.same(plain, combined, t) {
		return nil
	}
	if v.mayBeRounding(t) {
		if whole, parts, answer := e.Recombine(); v.same(plain, answer, t) && equal(whole, parts, t, true) {
			return nil
		}
	}
	for range convincing {
		ordered := !v.anyOrder
		if !v.agrees(plain, e.Reduce(), t) {
			v.Keys--
			v.Skipped = cmp.Or(v.Skipped, unsteady("reducer", e.Key()))
			return nil
		}
		if ordered && v.anyOrder && v.same(plain, combined, t) {
			return nil
		}
	}
	return &Mismatch{
		Key: e.Key(), Values: listOf(e.Values()), Partial: listOf(e.Partials()),
		Plain: list(plain), Combined: list(combined), Advice: Advice,
	}
}
