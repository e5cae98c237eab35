package check

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func sampleOf[V any](key string, values ...V) Sample {
	s := Sample{Key: []byte(key)}
	for _, v := range values {
		data, _ := json.Marshal(v)
		s.Values = append(s.Values, data)
	}
	return s
}

func decodeAll[V any](encoded [][]byte) []V {
	values := make([]V, len(encoded))
	for i, data := range encoded {
		_ = json.Unmarshal(data, &values[i])
	}
	return values
}

func subject[V, R any](combine func([]V) []V, reduce func([]V) []R) Subject {
	s := Subject{
		Decode: func(data []byte) any { return decodeAll[V]([][]byte{data})[0] },
		Key:    func(key []byte) string { return string(key) },
		Combine: func(_ []byte, values [][]byte) ([][]byte, error) {
			return sampleOf("", combine(decodeAll[V](values))...).Values, nil
		},
	}
	if reduce != nil {
		s.Reduce = func(_ []byte, values [][]byte) (results []any, _ error) {
			for _, r := range reduce(decodeAll[V](values)) {
				results = append(results, r)
			}
			return results, nil
		}
	}
	return s
}

// A job probes a combiner and a reducer on random samples, and also returns how many there were.
type job func(rng *rand.Rand) (Result, int, error)

func jobOf[V, R any](draw func(*rand.Rand, int) []V, combine func([]V) []V, reduce func([]V) []R) job {
	return func(rng *rand.Rand) (Result, int, error) {
		samples := []Sample{sampleOf("big", draw(rng, 20+rng.IntN(20))...)}
		for i := range rng.IntN(4) {
			samples = append(samples, sampleOf(strconv.Itoa(i), draw(rng, 1+rng.IntN(5))...))
		}
		rng.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		result, err := Probe(context.Background(), samples, subject(combine, reduce))
		return result, len(samples), err
	}
}

func both[V any](draw func(*rand.Rand, int) []V, fn func([]V) []V) job { return jobOf(draw, fn, fn) }

func alone[V any](draw func(*rand.Rand, int) []V, fn func([]V) []V) job {
	return jobOf[V, V](draw, fn, nil)
}

func each[V any](one func(*rand.Rand) V) func(*rand.Rand, int) []V {
	return func(rng *rand.Rand, n int) []V {
		values := make([]V, n)
		for i := range values {
			values[i] = one(rng)
		}
		return values
	}
}

type scored struct{ Score, ID int }

type moments struct{ N, Sum, Squares float64 }

var (
	ones     = each(func(*rand.Rand) int { return 1 })
	ints     = each(func(r *rand.Rand) int { return r.IntN(1000) - 300 })
	bits     = each(func(r *rand.Rand) int { return r.IntN(2) })
	floats   = each(func(r *rand.Rand) float64 { return r.NormFloat64() * 100 })
	singles  = each(func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
	cents    = each(func(r *rand.Rand) float64 { return float64(r.IntN(1000)) / 100 })
	letters  = each(func(r *rand.Rand) string { return string(rune('a' + r.IntN(26))) })
	decimals = each(func(r *rand.Rand) string { return fmt.Sprintf("%.4f", r.NormFloat64()*1000) })
	lists    = each(func(r *rand.Rand) []int { return []int{r.IntN(3)} })
	scores   = each(func(r *rand.Rand) scored { return scored{r.IntN(3), r.Int()} })
	constant = each(func(*rand.Rand) moments { return moments{1, 0.1, 0.1 * 0.1} })
)

func cancelling(rng *rand.Rand, n int) []float64 {
	values := floats(rng, n)
	return append(values, -sum(values)[0])
}

type number interface{ int | float32 | float64 }

func sum[N number](values []N) []N {
	var total N
	for _, v := range values {
		total += v
	}
	return []N{total}
}

func mean[N number](values []N) []N { return []N{sum(values)[0] / N(len(values))} }
func count(values []int) []int      { return []int{len(values)} }
func median(values []int) []int     { return []int{slices.Sorted(slices.Values(values))[len(values)/2]} }
func distinct(values []int) []int   { return count(union(values)) }
func subtract(values []int) []int   { return []int{2*values[0] - sum(values)[0]} }
func first(values []int) []int      { return values[:1] }
func last(values []int) []int       { return values[len(values)-1:] }

func atLeast(floor int) func([]int) []int {
	return func(values []int) []int {
		return slices.DeleteFunc(sum(values), func(total int) bool { return total < floor })
	}
}

func union(values []int) []int {
	set := map[int]bool{}
	for _, v := range values {
		set[v] = true
	}
	return slices.Collect(maps.Keys(set))
}

func addMoments(values []moments) []moments {
	var m moments
	for _, v := range values {
		m = moments{m.N + v.N, m.Sum + v.Sum, m.Squares + v.Squares}
	}
	return []moments{m}
}

// likeAwk applies fn to numbers in text, and prints six digits.
func likeAwk(fn func([]float64) []float64) func([]string) []string {
	return func(values []string) []string {
		parsed := make([]float64, len(values))
		for i, v := range values {
			parsed[i], _ = strconv.ParseFloat(v, 64)
		}
		return []string{fmt.Sprintf("%.6g", fn(parsed)[0])}
	}
}

func TestWrongCombinersAreCaught(t *testing.T) {
	for name, probe := range map[string]job{
		"mean of means":                     both(ints, mean),
		"mean of float means":               both(floats, mean),
		"mean of float32 means":             both(singles, mean),
		"mean of printed means":             both(decimals, likeAwk(mean)),
		"count of counts":                   both(ones, count),
		"sum, then count":                   jobOf(ones, sum, count),
		"sum, then mean":                    jobOf(floats, sum, mean),
		"median of medians":                 both(ints, median),
		"distinct count of distinct counts": both(ints, distinct),
		"small sums dropped":                both(ones, atLeast(5)),
		"sums dropped up to a high floor":   both(ones, atLeast(100)),
		"small sums dropped, then sum":      jobOf(ones, atLeast(2), sum),
		"subtraction":                       both(ints, subtract),
		"last, then first":                  jobOf(ints, last, first),
		"union, then count":                 jobOf(bits, union, count),
		"mean alone":                        alone(ints, mean),
		"count alone":                       alone(ones, count),
		"small sums dropped alone":          alone(ones, atLeast(5)),
		"reversal": both(ints, func(v []int) []int {
			v = slices.Clone(v)
			slices.Reverse(v)
			return v
		}),
	} {
		for seed := range uint64(2) {
			if _, _, err := probe(rand.New(rand.NewPCG(seed, 1))); !errors.As(err, new(*Mismatch)) {
				t.Errorf("%s, seed %d: got %v, want a mismatch", name, seed, err)
			}
		}
	}
}

func TestRightCombinersPass(t *testing.T) {
	for name, probe := range map[string]job{
		"sum":                    both(ints, sum),
		"float sum":              both(floats, sum),
		"float32 sum":            both(singles, sum),
		"printed sum":            both(decimals, likeAwk(sum)),
		"total near zero":        both(cancelling, sum),
		"total near zero, alone": alone(cancelling, sum),
		"total scaled up":        jobOf(cancelling, sum, func(v []float64) []float64 { return []float64{sum(v)[0] * 1e12} }),
		"total as text":          jobOf(cancelling, sum, func(v []float64) []string { return []string{fmt.Sprintf("%.2f", sum(v))} }),
		"total truncated":        jobOf(cents, sum, func(v []float64) []int { return []int{int(sum(v)[0] * 100)} }),
		"sum, then a floor":      jobOf(ones, sum, atLeast(10)),
		"min":                    both(ints, func(v []int) []int { return []int{slices.Min(v)} }),
		"max":                    both(floats, func(v []float64) []float64 { return []float64{slices.Max(v)} }),
		"first":                  both(ints, first),
		"last":                   both(ints, last),
		"concatenation":          both(letters, func(v []string) []string { return []string{strings.Join(v, "")} }),
		"union":                  both(ints, union),
		"union of two":           both(bits, union),
		"union alone":            alone(bits, union),
		"union, then distinct":   jobOf(ints, union, distinct),
		"union as a slice":       both(lists, func(v [][]int) [][]int { return [][]int{union(slices.Concat(v...))} }),
		"a filter that drops all": both(ones, func(v []int) []int {
			return slices.DeleteFunc(slices.Clone(v), func(n int) bool { return n == 1 })
		}),
		"a lazy sum, alone": alone(ints, func(v []int) []int {
			if len(v) < 4 {
				return v
			}
			return sum(v)
		}),
		"deviation of equal values": jobOf(constant, addMoments, func(v []moments) []float64 {
			m := addMoments(v)[0]
			return []float64{math.Sqrt(m.Squares/m.N - m.Sum*m.Sum/m.N/m.N)}
		}),
		"top 3 with ties": both(scores, func(v []scored) []scored {
			v = slices.SortedStableFunc(slices.Values(v), func(a, b scored) int { return cmp.Compare(b.Score, a.Score) })
			return v[:min(3, len(v))]
		}),
	} {
		for seed := range uint64(8) {
			if result, keys, err := probe(rand.New(rand.NewPCG(seed, 2))); err != nil || result.Keys != keys {
				t.Errorf("%s, seed %d: checked %+v of %d keys: %v", name, seed, result, keys, err)
			}
		}
	}
}

func TestMismatchShowsFewestValues(t *testing.T) {
	_, err := Probe(t.Context(), []Sample{sampleOf("1950", 0, 20, 10, 25, 15)}, subject(mean[int], mean[int]))
	want := `the combiner changes the answer for key 1950
    values:               0, 20, 10
    combined as:          combine(0), combine(20, 10) = 0, 15
    without the combiner: 10
    with the combiner:    7
` + Advice
	if err == nil || err.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
	_, err = Probe(t.Context(), []Sample{sampleOf("the", ones(nil, 30)...)}, subject(atLeast(100), atLeast(100)))
	if err == nil || !strings.Contains(err.Error(), "(100 in all) (a sample, repeated)") {
		t.Errorf("got %v, want the 100 values that reach the floor", err)
	}
}

func TestWhatCannotBeChecked(t *testing.T) {
	samples := []Sample{sampleOf("k", 0, 1, 1, 0)}
	calls := 0
	failing, fragile := subject(sum[int], sum[int]), subject(sum[int], sum[int])
	failing.Reduce = func([]byte, [][]byte) ([]any, error) { return nil, errors.New("no header\nstack") }
	fragile.Combine = func([]byte, [][]byte) ([][]byte, error) { return nil, errors.New("overflow") }
	for want, s := range map[string]Subject{
		"the reducer fails on a sample of key k: no header":                failing,
		"combining a sample of key k leads to an error: overflow":          fragile,
		"the reducer gives different answers for the same values of key k": subject(sum[int], func([]int) []int { calls++; return []int{calls / 3} }),
	} {
		if got, err := Probe(t.Context(), samples, s); err != nil || got != (Result{Skipped: want}) {
			t.Errorf("got %+v, %v; want %q", got, err, want)
		}
	}
	if got, err := Probe(t.Context(), nil, failing); err != nil || got.Skipped == "" {
		t.Errorf("no samples: got %+v, %v", got, err)
	}
	joined := subject(union, func(v []int) []string { return []string{fmt.Sprint(union(v))} })
	for range 200 {
		if _, err := Probe(t.Context(), samples, joined); err != nil {
			t.Fatalf("a set printed in map order: %v", err)
		}
	}
}

func TestOwnEquality(t *testing.T) {
	s := subject(mean[int], mean[int])
	s.Equal = func(a, b any) bool { return max(a.(int)-b.(int), b.(int)-a.(int)) < 10 }
	if _, err := Probe(t.Context(), []Sample{sampleOf("k", 0, 20, 10, 25, 15)}, s); err != nil {
		t.Error(err)
	}
	if _, err := Probe(t.Context(), []Sample{sampleOf("k", 0, 200, 100, 250, 150)}, s); err == nil {
		t.Error("a difference past the allowance passed")
	}
}

func manySamples() (samples []Sample) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range maxKeys {
		samples = append(samples, sampleOf(strconv.Itoa(i), ints(rng, maxValues)...))
	}
	return samples
}

func TestCallsAreFew(t *testing.T) {
	calls := 0
	counted := func(v []int) []int { calls++; return sum(v) }
	result, err := Probe(t.Context(), manySamples(), subject(counted, counted))
	if err != nil || result != (Result{Keys: maxKeys, Values: maxKeys * maxValues}) || calls > 600 {
		t.Errorf("got %+v, %v in %d calls", result, err, calls)
	}
}

func TestProbeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	stop := func(v []int) []int { calls++; cancel(); return v }
	if _, err := Probe(ctx, manySamples(), subject(stop, stop)); !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func BenchmarkProbe(b *testing.B) {
	samples, s := manySamples(), subject(sum[int], sum[int])
	for b.Loop() {
		if _, err := Probe(b.Context(), samples, s); err != nil {
			b.Fatal(err)
		}
	}
}
