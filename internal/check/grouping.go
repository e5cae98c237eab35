package check

import "math/rand/v2"

// A grouping is one way to run a combiner over a key's values: a list of runs, in order.
type grouping []run

// A run is the values from lo up to hi. If it has parts, it stands for the
// combiner's output for them; otherwise for the values as they are.
type run struct {
	lo, hi int
	parts  grouping
}

func asIs(lo, hi int) run { return run{lo: lo, hi: hi} }

func combined(parts ...run) run { return run{parts[0].lo, parts[len(parts)-1].hi, parts} }

func once(lo, hi int) run { return combined(asIs(lo, hi)) }

// groupings returns the ways in which n values are combined, simplest first.
// The first is always a single call for all of them. Runs are uneven, since a
// mean of means is right for even ones.
func groupings(n int, seed uint64) []grouping {
	all := []grouping{{once(0, n)}}
	if n >= 2 {
		most := min(n/2+1, n-1)
		all = append(all, grouping{once(0, most), once(most, n)})
	}
	if n >= 3 {
		all = append(all, grouping{once(0, 1), once(1, n)})
	}
	if n >= 2 {
		all = append(all, grouping{once(0, n-1), asIs(n-1, n)})
	}
	if n >= 4 {
		rng := rand.New(rand.NewPCG(seed, uint64(n)))
		a := 1 + rng.IntN(n-3)
		b := a + 1 + rng.IntN(n-2-a)
		c := b + 1 + rng.IntN(n-1-b)
		all = append(all, grouping{combined(once(0, a), asIs(a, b), once(b, c)), once(c, n)})
	}
	return append(all, grouping{combined(once(0, n))})
}
