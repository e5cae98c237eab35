package agg_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/agg/approx"
	"github.com/faro-mapreduce/faro/farotest"
)

type (
	record  = faro.Pair[string, int64]
	records = faro.Dataset[record]
	lines   = faro.Dataset[string]
)

// shown turns an aggregate's results into text, so that all share one type from there on.
func shown[R any](aggregate func(records) faro.Dataset[faro.Pair[string, R]]) func(records) lines {
	return func(d records) lines {
		return faro.Map(aggregate(d), func(p faro.Pair[string, R], out *faro.Emitter[string]) error {
			out.Emit(fmt.Sprintf("%x", fmt.Sprint(p.Value))) // in hex, lest farotest allow for rounding
			return nil
		})
	}
}

func tenths(d records) faro.Dataset[faro.Pair[string, float64]] {
	return faro.Map(d, func(r record, out *faro.PairEmitter[string, float64]) error {
		out.Emit(r.Key, float64(r.Value)/10)
		return nil
	})
}

func self(v int64) int64     { return v }
func hundreds(v int64) int64 { return v / 100 }

func byHundreds(a, b int64) int { return cmp.Compare(hundreds(a), hundreds(b)) }

func sumOf(values []int64) (sum int64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func meanOf(v []int64) float64 { return float64(sumOf(v)) / float64(len(v)) }

func varianceOf(values []int64, lost int64) float64 {
	n, squares := int64(len(values)), int64(0)
	for _, v := range values {
		squares += v * v
	}
	return float64(n*squares-sumOf(values)*sumOf(values)) / float64(n*(n-lost))
}

func distinctOf(v []int64) int { return len(slices.Compact(slices.Sorted(slices.Values(v)))) }

type row struct {
	Count, Sum, Min, Max, Distinct int64
	Mean, Variance                 float64
	Ends                           []float64
	All                            []int64
}

var inOrder = faro.Aggregator[int64, []int64, []int64]{
	Add:    func(all *[]int64, v int64) error { *all = append(*all, v); return nil },
	Merge:  func(all, later *[]int64) error { *all = append(*all, *later...); return nil },
	Result: func(all *[]int64) ([]int64, error) { return *all, nil },
}

var (
	threeParts = []agg.Part[int64, row]{
		agg.Into(agg.CountOf[int64](), func(r *row, n int64) { r.Count = n }),
		agg.Into(agg.SumOf(self), func(r *row, n int64) { r.Sum = n }),
		agg.Into(agg.MaxOf(self), func(r *row, n int64) { r.Max = n }),
	}
	moreParts = []agg.Part[int64, row]{
		agg.Into(agg.MinOf(self), func(r *row, n int64) { r.Min = n }),
		agg.Into(approx.CountDistinctOf(hundreds), func(r *row, n int64) { r.Distinct = n }),
		agg.Into(agg.MeanOf(self), func(r *row, x float64) { r.Mean = x }),
		agg.Into(agg.VarianceOf(self), func(r *row, x float64) { r.Variance = x }),
		agg.Into(approx.QuantilesOf(self, 0, 1), func(r *row, xs []float64) { r.Ends = xs }),
		agg.Into(inOrder, func(r *row, all []int64) { r.All = all }),
	}
)

func several(parts []agg.Part[int64, row]) func(records) lines {
	return shown(func(d records) faro.Dataset[faro.Pair[string, row]] { return agg.Several(d, parts...) })
}

func top(k int) func(records) lines {
	return shown(func(d records) faro.Dataset[faro.Pair[string, []int64]] { return agg.Top(d, k, hundreds) })
}

func quantiles(qs ...float64) func(records) lines {
	return shown(func(d records) faro.Dataset[faro.Pair[string, []float64]] { return approx.Quantiles(d, qs...) })
}

// aggregates has each aggregate beside a plain way to the same result, if there is one.
var aggregates = []struct {
	name  string
	steps func(records) lines
	model func(values []int64) any
}{
	{"Count", shown(agg.Count[string, int64]), func(v []int64) any { return len(v) }},
	{"Sum", shown(agg.Sum[string, int64]), func(v []int64) any { return sumOf(v) }},
	{"Min", shown(agg.Min[string, int64]), func(v []int64) any { return slices.Min(v) }},
	{"Max", shown(agg.Max[string, int64]), func(v []int64) any { return slices.Max(v) }},
	{"MinBy", shown(func(d records) records { return agg.MinBy(d, hundreds) }), func(v []int64) any { return slices.MinFunc(v, byHundreds) }},
	{"MaxBy", shown(func(d records) records { return agg.MaxBy(d, hundreds) }), func(v []int64) any { return slices.MaxFunc(v, byHundreds) }},
	{"First", shown(agg.First[string, int64]), func(v []int64) any { return v[0] }},
	{"Last", shown(agg.Last[string, int64]), func(v []int64) any { return v[len(v)-1] }},
	{"Mean", shown(agg.Mean[string, int64]), func(v []int64) any { return meanOf(v) }},
	{"Variance", shown(agg.Variance[string, int64]), func(v []int64) any { return varianceOf(v, 1) }},
	{"PopulationVariance", shown(agg.PopulationVariance[string, int64]), func(v []int64) any { return varianceOf(v, 0) }},
	{"Summarize", shown(agg.Summarize[string, int64]), func(v []int64) any {
		return agg.Summary[int64]{Count: int64(len(v)), Min: slices.Min(v), Mean: meanOf(v), Max: slices.Max(v)}
	}},
	{"Summarize floats", shown(func(d records) faro.Dataset[faro.Pair[string, agg.Summary[float64]]] { return agg.Summarize(tenths(d)) }), nil},
	{"Sum floats", shown(func(d records) faro.Dataset[faro.Pair[string, float64]] { return agg.Sum(tenths(d)) }), nil},
	{"Top", top(4), func(v []int64) any {
		return slices.SortedStableFunc(slices.Values(v), func(a, b int64) int { return byHundreds(b, a) })[:min(4, len(v))]
	}},
	{"CountDistinct", shown(agg.CountDistinct[string, int64]), func(v []int64) any { return distinctOf(v) }},
	{"approx.CountDistinct", shown(approx.CountDistinct[string, int64]), func(v []int64) any { return distinctOf(v) }},
	{"approx.Quantiles", quantiles(0.5, 0.99), nil},
	{"Several of three", several(threeParts), func(v []int64) any { return row{Count: int64(len(v)), Sum: sumOf(v), Max: slices.Max(v)} }},
	{"Several of six", several(moreParts), func(v []int64) any {
		classes := slices.CompactFunc(slices.Sorted(slices.Values(v)), func(a, b int64) bool { return byHundreds(a, b) == 0 })
		ends := []float64{float64(slices.Min(v)), float64(slices.Max(v))}
		return row{Min: slices.Min(v), Distinct: int64(len(classes)), Mean: meanOf(v), Variance: varianceOf(v, 1), Ends: ends, All: v}
	}},
}

func randomRecords(n, keys int) []record {
	r, input := rand.New(rand.NewPCG(1, 1)), make([]record, n)
	names := make([]string, keys)
	for i := range names {
		names[i] = fmt.Sprint("key", i)
	}
	for i := range input {
		input[i] = record{Key: names[r.IntN(keys)], Value: r.Int64N(900) - 300}
	}
	return input
}

func TestAggregates(t *testing.T) {
	input := append(randomRecords(120, 2), record{Key: "lone", Value: -5})
	values := map[string][]int64{}
	for _, r := range input {
		values[r.Key] = append(values[r.Key], r.Value)
	}
	for _, a := range aggregates {
		t.Run(a.name, func(t *testing.T) {
			got := farotest.Check(t, input, a.steps)
			for i, key := range []string{"key0", "key1", "lone"} {
				if a.model != nil && got[i] != fmt.Sprintf("%x", fmt.Sprint(a.model(values[key]))) {
					t.Errorf("%s: got %s, want %v", key, got[i], a.model(values[key]))
				}
			}
		})
	}
}

func TestIntegersAtTheirLimits(t *testing.T) {
	input := []record{{Value: math.MaxInt64}, {Value: math.MaxInt64}, {Value: math.MinInt64}, {Value: math.MinInt64}}
	if got := farotest.Check(t, input, agg.Sum[string, int64]); got[0].Value != -2 {
		t.Errorf("the sum is %v", got)
	}
	if got := farotest.Run(t, input[:2], agg.Mean[string, int64]); got[0].Value != math.MaxInt64 {
		t.Errorf("the mean is %v", got)
	}
}

func TestCountTakesAnyValue(t *testing.T) {
	if got := farotest.Run(t, make([]faro.Pair[string, any], 3), agg.Count[string, any]); got[0].Value != 3 {
		t.Errorf("got %v", got)
	}
}

func run(ctx context.Context, input []record, steps func(records) lines) error {
	_, err := faro.Run(ctx, faro.Config{Threads: 1}, func(job *faro.Job) error { return faro.Keep(steps(faro.FromSlice(job, input))) })
	return err
}

func TestErrors(t *testing.T) {
	input := []record{{Key: "k", Value: math.MaxInt64}, {Key: "k", Value: 1}}
	for want, steps := range map[string]func(records) lines{
		"the sum 9223372036854775808 overflows int64": shown(agg.Sum[string, int64]),
		"k is 0; it must be at least 1":               top(0),
		"quantile 95 is not between 0 and 1":          quantiles(95),
		"an Aggregator needs Add, Merge and Result":   several([]agg.Part[int64, row]{agg.Into(faro.Aggregator[int64, int64, int64]{}, func(*row, int64) {})}),
	} {
		if err := run(t.Context(), input, steps); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkAggregates runs whole jobs on one thread: 2 million records of 1,000 keys, from memory.
func BenchmarkAggregates(b *testing.B) {
	input := randomRecords(2_000_000, 1000)
	for _, a := range aggregates {
		b.Run(a.name, func(b *testing.B) {
			for b.Loop() {
				if err := run(b.Context(), input, a.steps); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(input)), "ns/record")
		})
	}
}

func ExampleSeveral() {
	type report struct {
		Sales   int64
		Revenue int64
		Mean    float64
	}
	price := func(cents int64) int64 { return cents }
	_, err := faro.Run(context.Background(), faro.Config{}, func(job *faro.Job) error {
		sales := faro.FromSlice(job, []faro.Pair[string, int64]{{Key: "ink", Value: 250}, {Key: "nib", Value: 80}, {Key: "ink", Value: 300}})
		reports, err := faro.Collect(agg.Several(sales,
			agg.Into(agg.CountOf[int64](), func(r *report, n int64) { r.Sales = n }),
			agg.Into(agg.SumOf(price), func(r *report, sum int64) { r.Revenue = sum }),
			agg.Into(agg.MeanOf(price), func(r *report, mean float64) { r.Mean = mean }),
		))
		fmt.Println(reports)
		return err
	})
	fmt.Println(err)
	// Output:
	// [{ink {2 550 275}} {nib {1 80 80}}]
	// <nil>
}

func TestNaNRanksLast(t *testing.T) {
	type numbers = faro.Dataset[faro.Pair[string, float64]]
	identity := func(v float64) float64 { return v }
	var input []faro.Pair[string, float64]
	for _, v := range []float64{math.NaN(), 2, math.NaN(), 1, 3, math.NaN()} {
		input = append(input, faro.Pair[string, float64]{Key: "mixed", Value: v}, faro.Pair[string, float64]{Key: "only", Value: math.NaN()})
	}
	for name, c := range map[string]struct {
		actual   any
		expected string
	}{
		"Min":   {farotest.Check(t, input, agg.Min[string, float64]), "[{mixed 1} {only NaN}]"},
		"Max":   {farotest.Check(t, input, agg.Max[string, float64]), "[{mixed 3} {only NaN}]"},
		"MinBy": {farotest.Check(t, input, func(d numbers) numbers { return agg.MinBy(d, identity) }), "[{mixed 1} {only NaN}]"},
		"MaxBy": {farotest.Check(t, input, func(d numbers) numbers { return agg.MaxBy(d, identity) }), "[{mixed 3} {only NaN}]"},
		"Top": {
			farotest.Check(t, input, func(d numbers) faro.Dataset[faro.Pair[string, []float64]] { return agg.Top(d, 2, identity) }),
			"[{mixed [3 2]} {only [NaN NaN]}]",
		},
		"Summarize": {farotest.Check(t, input, agg.Summarize[string, float64]), "[{mixed {6 1 NaN 3}} {only {6 NaN NaN NaN}}]"},
	} {
		if actual := fmt.Sprint(c.actual); actual != c.expected {
			t.Errorf("%s gives %s, expected %s", name, actual, c.expected)
		}
	}
}
