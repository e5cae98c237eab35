package check

import "slices"

// inquire looks into a trial that shows a difference. It returns a counterexample
// if the difference is real, and nil if the reducer turns out to vary by itself.
func (p *prober) inquire(t *trial) *Mismatch {
	if !p.confirm(t, 8) {
		return nil
	}
	if t = p.shrink(t); !p.confirm(t, convincing) {
		return nil
	}
	return p.describe(t, p.fault(t))
}

// confirm reports whether t's difference stands after so many more calls of the reducer.
func (p *prober) confirm(t *trial, calls int) bool {
	for range calls {
		if !p.steady(t) || p.fault(t) == nil {
			return false
		}
	}
	return true
}

// shrink returns a trial of as few of t's values as it finds to show a difference.
func (p *prober) shrink(t *trial) *trial {
	candidates := subsets(t.Values)
	for budget := 500; budget > 0 && len(candidates) > 0; budget-- {
		if smaller := p.retry(t, candidates[0]); p.fault(smaller) != nil {
			t, candidates = smaller, subsets(smaller.Values)
		} else {
			candidates = candidates[1:]
		}
	}
	return t
}

// subsets returns some of the shorter lists that can be drawn from values in order, shortest first.
func subsets(values [][]byte) (all [][][]byte) {
	n := len(values)
	for size := 1; size <= min(3, n-2); size++ {
		for i := 0; i+size <= n; i += 1 + n/5 {
			all = append(all, values[i:i+size])
		}
	}
	for cut := n / 2; cut > 1; cut /= 2 {
		all = append(all, values[:n-cut], values[cut:])
	}
	if n > 1 {
		for i := range min(n, maxValues) {
			all = append(all, slices.Concat(values[:i], values[i+1:]))
		}
	}
	return all
}
