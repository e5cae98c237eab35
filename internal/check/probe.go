// Package check tests a combiner on a job's own data.
//
// While the map runs, each worker's [Sampler] keeps a few values of a few keys.
// [Probe] then compares what the reducer makes of those values with what it
// makes of them after the combiner has run on them in several ways. A [Verifier]
// compares the answers for every key of a job that runs both ways.
//
// Stopping a right job is worse than missing a wrong one. So a difference
// counts only if rounding cannot explain it and the reducer, asked many times
// over, always agrees with itself.
//
// Nothing here is generic, since every job would compile it again for its types.
package check

import (
	"cmp"
	"context"
	"slices"
)

// A Subject is the functions under test. Keys and values reach them encoded.
type Subject struct {
	Decode func(value []byte) any
	// Key shows a key in a message.
	Key func(key []byte) string

	// Combine and Reduce return a panic as an error. With no reducer, the
	// combiner is compared with itself.
	Combine func(key []byte, values [][]byte) ([][]byte, error)
	Reduce  func(key []byte, values [][]byte) ([]any, error)

	// Equal compares two results. If nil, they are compared as by [Same], with
	// room for rounding that suits the size of the values.
	Equal func(a, b any) bool
}

// A Result says how much was checked.
type Result struct {
	Keys, Values int
	// Skipped says why nothing, or not everything, could be checked.
	Skipped string
}

// Probe tests s on the samples. Its error is a [*Mismatch], or else ctx's.
// A job that passes costs about 13 calls of the combiner and 8 of the reducer per sample,
// unless the reducer's answers vary.
func Probe(ctx context.Context, samples []Sample, s Subject) (Result, error) {
	alone := s.Reduce == nil
	p := &prober{Subject: s, ctx: ctx, alone: alone, judge: judge{own: s.Equal, anyOrder: alone}} // the reducer may not care for order
	inquiries := 4                                                                                // each may take many calls, and a nondeterministic reducer would start one for every key
	examine := func(t *trial) (skipReason string, m *Mismatch) {
		if skipReason = p.obstacle(t); skipReason != "" || p.fault(t) == nil {
			return skipReason, nil
		}
		if inquiries--; inquiries >= 0 {
			m = p.inquire(t)
		}
		if m == nil && p.fault(t) != nil {
			skipReason = unsteady(p.judged(), p.Key(t.Key))
		}
		return skipReason, m
	}

	var result Result
	var short []*trial   // not yet run
	var amplified *trial // likewise
	isEmpty := true
	// Trials run one at a time, since each holds the combiner's output for every grouping.
	for i, sample := range samples {
		n := len(sample.Values)
		if n == 0 {
			continue
		}
		isEmpty = false
		t := p.try(sample, uint64(i))
		// A short trial shows what would be lost in the rounding of a long one.
		if v := sample.Values; n > 8 && len(short) < 4 {
			short = append(short, &trial{Sample: Sample{t.Key, [][]byte{v[0], v[n/2], v[n-1]}}, seed: t.seed})
		}
		if amplified == nil {
			amplified = amplify(t)
		}
		skipReason, m := examine(t)
		if m != nil {
			return result, m
		}
		if result.Skipped = cmp.Or(result.Skipped, skipReason); skipReason == "" {
			result.Keys++
			result.Values += n
		}
	}
	if isEmpty {
		return Result{Skipped: "there were no values to sample, or only very large ones"}, nil
	}
	for _, t := range append(short, amplified) {
		if t == nil {
			continue
		}
		if _, m := examine(p.retry(t, t.Values)); m != nil {
			return result, m
		}
	}
	if alone {
		result.Skipped = cmp.Or(result.Skipped, "the combiner was compared only with itself, not with the reducer")
	}
	return result, context.Cause(ctx)
}

// amplify returns a trial, not yet run, of t's values many times over, if both combiner
// and reducer made nothing of them. A filter goes on dropping those values; a combiner
// that drops small sums is detected.
func amplify(t *trial) *trial {
	const maxValues, maxBytes = 4096, 1 << 20
	if whole := t.outcomes[0]; whole.err != nil || len(whole.fed) > 0 || t.plain.err != nil || len(t.plain.results) > 0 {
		return nil
	}
	size := 1
	for _, v := range t.Values {
		size += len(v)
	}
	values := slices.Repeat(t.Values, max(1, min(maxValues/len(t.Values), maxBytes/size)))
	return &trial{Sample: Sample{t.Key, values}, seed: t.seed, repeated: true}
}
