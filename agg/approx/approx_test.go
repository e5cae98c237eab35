package approx

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/codec"
)

// inRuns folds runs of the given length, and merges them after a trip through their encoding.
func inRuns[A, R any](t *testing.T, a faro.Aggregator[float64, A, R], values []float64, length int) R {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	accs, err := codec.ValueOf[A]()
	must(err)
	var all A
	for run := range slices.Chunk(values, length) {
		var acc A
		for _, v := range run {
			must(a.Add(&acc, v))
		}
		acc, _ = accs.Decode(accs.Append(nil, acc))
		must(a.Merge(&all, &acc))
	}
	result, err := a.Result(&all)
	must(err)
	return result
}

func TestCountDistinct(t *testing.T) {
	for _, n := range []int{1, 100, 2990, 3010, 5000, 7000, 7500, 8000, 8500, 9000, 50_000} {
		values := make([]float64, 2*n)
		for i := range values {
			values[i] = float64(i % n)
		}
		got := inRuns(t, distinct[float64](), values, len(values))
		if math.Abs(float64(got)/float64(n)-1) > 0.025 {
			t.Errorf("counted %d as %d", n, got)
		}
		if again := inRuns(t, distinct[float64](), values, 1+n/7); again != got {
			t.Errorf("counted %d as %d in one run, and %d in several", n, got, again)
		}
	}
}

func TestQuantiles(t *testing.T) {
	r, qs := rand.New(rand.NewPCG(1, 1)), []float64{0, 0.01, 0.25, 0.5, 0.9, 0.999, 1}
	for _, n := range []int{1, 2, 50, 20_000} {
		values := make([]float64, n)
		for i := range values {
			values[i] = math.Exp(4*r.NormFloat64()) * float64(r.IntN(5)-1)
		}
		got := inRuns(t, quantiles[float64](qs), values, n)
		if again := inRuns(t, quantiles[float64](qs), values, 1+n/7); !slices.Equal(got, again) {
			t.Errorf("%d values: %v in one run, %v in several", n, got, again)
		}
		slices.Sort(values)
		for i, q := range qs {
			near := func(rank float64) bool { return math.Abs(got[i]-values[int(rank)]) <= 0.01*math.Abs(values[int(rank)]) }
			if rank := q * float64(n-1); !near(math.Floor(rank)) && !near(math.Ceil(rank)) {
				t.Errorf("%d values: quantile %v is %v, want about %v", n, q, got[i], values[int(rank)])
			}
		}
		if got[0] != values[0] || got[len(qs)-1] != values[n-1] {
			t.Errorf("%d values: the ends of %v are not exact", n, got)
		}
	}
	for _, v := range []float64{math.NaN(), math.Inf(-1)} {
		if quantiles[float64](qs).Add(new(distribution), v) == nil {
			t.Errorf("%v was taken", v)
		}
	}
}
