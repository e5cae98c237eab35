package check

import (
	"fmt"
	"slices"
)

// convincing is how often a reducer has to repeat an answer. Go ranges over a map
// of two entries in the same order seven times in eight, so it takes this many
// calls to bring a false alarm under one in 10^9.
const convincing = 160

// A judge compares the answers of one reducer, and learns what varies in them.
type judge struct {
	own      func(a, b any) bool // the user's equality, if any
	anyOrder bool                // the order of an answer's parts means nothing
}

func (j *judge) same(a, b []any, t tolerance) bool {
	if j.own != nil {
		return slices.EqualFunc(a, b, j.own) || j.anyOrder && len(a) == len(b) &&
			pairOff(len(a), func(i, k int) bool { return j.own(a[i], b[k]) }, func(i int) (x, y any) { return a[i], b[i] })
	}
	return equal(a, b, t, j.anyOrder)
}

// agrees reports whether a repeated call gave its first answer again. If only
// the order is new, as with a range over a map, order is ignored from now on.
func (j *judge) agrees(first, again []any, t tolerance) bool {
	if j.same(first, again, t) {
		return true
	}
	if lax := (judge{j.own, true}); !j.anyOrder && lax.same(first, again, t) {
		*j = lax
		return true
	}
	return false
}

// mayBeRounding reports whether it is worth asking if a difference is one that
// the reducer makes out of rounding errors, by truncating a total, say, or taking
// the root of a variance near zero. No tolerance on answers covers those. But if
// one call of the combiner leaves the answer alone, and the partial results combine
// to the same as that call within rounding, then rounding is all that there is.
func (j *judge) mayBeRounding(t tolerance) bool { return j.own == nil && t.noise > 0 }

func unsteady(function, key string) string {
	return fmt.Sprintf("the %s gives different answers for the same values of key %s", function, key)
}
