// Package agg has ready-made aggregates of each key's values.
//
// They are the short, fast and right way to do what a combiner is for. Each has
// an accumulator apart from its input and its result, so none can be misused as a
// mean of means. No result depends on where tasks begin and end: sums are kept
// wide enough that neither rounding nor overflow can happen half way, and ties go
// to the value that comes first in the input. Where a value is picked by rank, as in
// [Min], [MaxBy] or [Top], NaN ranks last.
//
// [Summarize] gives the count, least, mean and greatest in one pass. [Several]
// gives any set of aggregates, your own [faro.Aggregator] among them; the
// functions whose names end in Of are its parts. Quantiles and estimates of
// distinct values are in package approx, so that only jobs that use them link
// their libraries.
package agg

// Number is the types that can be added up.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// isFloat is a constant wherever it is used.
func isFloat[N Number]() bool { return N(1)/2 != 0 }
