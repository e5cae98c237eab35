package faro_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// All these jobs have one type of value, since each type costs compile time.
type (
	numbers       = faro.Values[float64]
	numberOut     = *faro.Emitter[float64]
	numberPairs   = faro.Dataset[faro.Pair[string, float64]]
	numberReducer = func(string, numbers, numberOut) error
	listFunc      = func([]float64) []float64
)

func onList(f listFunc) numberReducer {
	return func(_ string, values numbers, out numberOut) error {
		out.Count("calls", 1)
		for _, v := range f(slices.Collect(values.All())) {
			out.Emit(v)
		}
		return nil
	}
}

func combining(combine, reduce listFunc, options ...faro.CheckOption) func(numberPairs) numberPairs {
	return func(d numberPairs) numberPairs {
		return faro.Reduce(faro.Combine(d, onList(combine), options...), onList(reduce))
	}
}

func listSum(v []float64) []float64 {
	var sum float64
	for _, x := range v {
		sum += x
	}
	return []float64{sum}
}

func listMean(v []float64) []float64     { return []float64{listSum(v)[0] / float64(len(v))} }
func listCount(v []float64) []float64    { return []float64{float64(len(v))} }
func listMedian(v []float64) []float64   { slices.Sort(v); return v[len(v)/2:][:1] }
func listDistinct(v []float64) []float64 { return listCount(listUnion(v)) }
func listSubtract(v []float64) []float64 { return []float64{2*v[0] - listSum(v)[0]} }
func listFirst(v []float64) []float64    { return v[:1] }
func listLast(v []float64) []float64     { return v[len(v)-1:] }

func listUnion(v []float64) []float64 {
	set := map[float64]bool{}
	for _, x := range v {
		set[x] = true
	}
	return slices.Collect(maps.Keys(set))
}

func listBigSum(v []float64) []float64 {
	return slices.DeleteFunc(listSum(v), func(sum float64) bool { return sum < 3 })
}

// listTop ranks by the whole part alone, so that there are ties.
func listTop(v []float64) []float64 {
	slices.SortStableFunc(v, func(a, b float64) int { return cmp.Compare(int(b), int(a)) })
	return v[:min(3, len(v))]
}

// numberFiles writes files in which each key has each so many values.
func numberFiles(t *testing.T, files, keys, each int, value func(r *rand.Rand, file int) float64) string {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for file := range files {
		var text []byte
		for i := range keys * each {
			text = fmt.Appendf(text, "k%d %v\n", i%keys, value(r, file))
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%02d", file)), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func allOnes(*rand.Rand, int) float64        { return 1 }
func smallWhole(r *rand.Rand, _ int) float64 { return float64(r.IntN(40)) }
func fraction(r *rand.Rand, _ int) float64   { return r.Float64() * 5 }

// A checkMode is a way to run a job in which its combiner is checked.
type checkMode struct {
	name   string
	full   bool
	tuning engine.Tuning
}

var (
	spillOften = engine.Tuning{SplitSize: 300, BlockSize: 64, TaskMemory: 1, FanIn: 3}
	checkModes = []checkMode{{"sample", false, engine.Tuning{}}, {"sample, spilling", false, spillOften}, {"full", true, engine.Tuning{}}, {"full, spilling", true, spillOften}}
)

func readNumbers(job *faro.Job) numberPairs {
	return faro.Map(faro.Lines(job, job.Inputs), func(line string, out *faro.PairEmitter[string, float64]) error {
		key, text, _ := strings.Cut(line, " ")
		v, err := strconv.ParseFloat(text, 64)
		out.Emit(key, v)
		return err
	})
}

func (m checkMode) run(t *testing.T, input string, steps func(numberPairs) numberPairs) (faro.Report, error) {
	cfg := faro.Config{Inputs: []string{input}, TempDir: t.TempDir(), Threads: 2, VerifyCombiner: m.full}
	return faro.Run(engine.WithTuning(t.Context(), m.tuning), cfg, func(job *faro.Job) error { return faro.Keep(steps(readNumbers(job))) })
}

func checkedKeys(r faro.Report) (keys int64, skipped string) {
	if len(r.Checks) != 1 {
		return -1, fmt.Sprint(len(r.Checks), " checks were reported")
	}
	return r.Checks[0].Keys, r.Checks[0].Skipped
}

func isMismatch(err error) bool {
	return err != nil && strings.Contains(err.Error(), "the combiner changes the answer for key")
}

func TestWrongCombinersStopTheJob(t *testing.T) {
	type files struct{ dense, thin string }
	write := func(value func(*rand.Rand, int) float64) files {
		return files{numberFiles(t, 2, 3, 20, value), numberFiles(t, 9, 300, 1, value)}
	}
	ones, varied := write(allOnes), write(smallWhole)
	for _, c := range []struct {
		name            string
		input           files
		combine, reduce listFunc
	}{
		{"mean of means", varied, listMean, listMean},
		{"count of counts", ones, listCount, listCount},
		{"sum, then count", ones, listSum, listCount},
		{"sum, then mean", varied, listSum, listMean},
		{"median of medians", varied, listMedian, listMedian},
		{"distinct count of distinct counts", varied, listDistinct, listDistinct},
		{"small sums dropped", ones, listBigSum, listBigSum},
		{"subtraction", varied, listSubtract, listSubtract},
	} {
		for _, mode := range checkModes {
			if _, err := mode.run(t, c.input.dense, combining(c.combine, c.reduce)); !isMismatch(err) {
				t.Errorf("%s (%s): got %v", c.name, mode.name, err)
			}
		}
		if _, err := checkModes[0].run(t, c.input.thin, combining(c.combine, c.reduce)); !isMismatch(err) {
			t.Errorf("%s, one value of a key in each file: got %v", c.name, err)
		}
	}
}

func TestStoppedJobPublishesNothing(t *testing.T) {
	input, dir := numberFiles(t, 2, 3, 20, smallWhole), t.TempDir()
	_, err := faro.Run(t.Context(), faro.Config{Inputs: []string{input}, Output: filepath.Join(dir, "means")}, func(job *faro.Job) error {
		readings := readNumbers(job)
		faro.WriteText(readings, filepath.Join(dir, "readings"))
		faro.WriteText(combining(listMean, listMean)(readings), job.Output)
		return nil
	})
	if left, _ := os.ReadDir(dir); !isMismatch(err) || len(left) > 0 {
		t.Errorf("got %v, and the job left %v", err, left)
	}
}

func TestRightCombinersPassTheCheck(t *testing.T) {
	const keys = 5
	whole, fractions := numberFiles(t, 2, keys, 20, smallWhole), numberFiles(t, 2, keys, 20, fraction)
	cents := numberFiles(t, 2, keys, 20, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(100)) / 10 })
	cancelling := numberFiles(t, 2, keys, 20, func(_ *rand.Rand, file int) float64 { return float64(1-2*file) * (1e12 + 0.1) })
	least := func(v []float64) []float64 { return []float64{slices.Min(v)} }
	most := func(v []float64) []float64 { return []float64{slices.Max(v)} }
	joined := func(v []float64) []float64 { return v }
	for _, c := range []struct {
		name, input     string
		combine, reduce listFunc
	}{
		{"float sum", fractions, listSum, listSum},
		{"total near zero", cancelling, listSum, listSum},
		{"total truncated", cents, listSum, func(v []float64) []float64 { return []float64{math.Trunc(listSum(v)[0] * 10)} }},
		{"sum, then a floor", fractions, listSum, listBigSum},
		{"min", fractions, least, least},
		{"max", fractions, most, most},
		{"first", fractions, listFirst, listFirst},
		{"last", fractions, listLast, listLast},
		{"concatenation", fractions, joined, joined},
		{"top 3 with ties", fractions, listTop, listTop},
		{"union in map order", whole, listUnion, listUnion},
		{"union, then distinct count", whole, listUnion, listDistinct},
	} {
		for _, mode := range checkModes {
			report, err := mode.run(t, c.input, combining(c.combine, c.reduce))
			if checked, skipped := checkedKeys(report); err != nil || checked != keys || skipped != "" {
				t.Errorf("%s (%s): checked %d keys, skipped %q: %v", c.name, mode.name, checked, skipped, err)
			}
			if calls := report.Counters["calls"]; calls != keys {
				t.Errorf("%s (%s): %d calls were counted, but the job proper makes %d", c.name, mode.name, calls, keys)
			}
		}
	}
}

func TestFoldsAreChecked(t *testing.T) {
	input := numberFiles(t, 2, 3, 20, fraction)
	mean := func(merge func(acc, later *[2]float64) error) func(numberPairs) numberPairs {
		return func(d numberPairs) numberPairs {
			return faro.Fold(d, faro.Aggregator[float64, [2]float64, float64]{
				Add:    func(acc *[2]float64, v float64) error { acc[0] += v; acc[1]++; return nil },
				Merge:  merge,
				Result: func(acc *[2]float64) (float64, error) { return acc[0] / acc[1], nil },
			})
		}
	}
	for _, mode := range checkModes {
		if _, err := mode.run(t, input, mean(func(acc, later *[2]float64) error { acc[0] += later[0]; acc[1] += later[1]; return nil })); err != nil {
			t.Errorf("sum and count (%s): %v", mode.name, err)
		}
		_, err := mode.run(t, input, mean(func(acc, later *[2]float64) error { acc[0] += later[0]; acc[1]++; return nil }))
		if !isMismatch(err) || !strings.Contains(err.Error(), "Merge\nmust") {
			t.Errorf("a merge that loses the count (%s): got %v", mode.name, err)
		}
	}
}

func TestFullCheckFindsWhatTheSampleMisses(t *testing.T) {
	input := numberFiles(t, 1, 500, 3, allOnes)
	steps := func(d numberPairs) numberPairs {
		return faro.Reduce(faro.Combine(d, func(key string, values numbers, out numberOut) error {
			if key == "k99" { // of keys that are alike, the sample prefers those that sort first
				return nil
			}
			return onList(listSum)(key, values, out)
		}), onList(listSum))
	}
	const want = `
    values:               1, 1, 1
    combined to:          nothing
    without the combiner: 3
    with the combiner:    nothing`
	if _, err := checkModes[2].run(t, input, steps); !isMismatch(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestApproximateCombiners(t *testing.T) {
	input := numberFiles(t, 2, 3, 20, smallWhole)
	within := func(gap float64) faro.CheckOption {
		return faro.CompareWith(func(a, b float64) bool { return math.Abs(a-b) < gap })
	}
	for _, mode := range checkModes {
		report, err := mode.run(t, input, combining(listMedian, listMedian, faro.Unchecked("roughly")))
		if _, skipped := checkedKeys(report); err != nil || skipped != "roughly" {
			t.Errorf("unchecked (%s): %+v, %v", mode.name, report.Checks, err)
		}
		if _, err := mode.run(t, input, combining(listMedian, listMedian, within(40))); err != nil {
			t.Errorf("within its allowance (%s): %v", mode.name, err)
		}
		if _, err := mode.run(t, input, combining(listMedian, listMedian, within(0.5))); !isMismatch(err) {
			t.Errorf("past its allowance (%s): got %v", mode.name, err)
		}
	}
	_, err := checkModes[0].run(t, input, combining(listSum, listSum, faro.CompareWith(strings.EqualFold)))
	if err == nil || !strings.Contains(err.Error(), "the results to compare are of type float64") {
		t.Errorf("an equality of the wrong type: got %v", err)
	}
}

func TestReducersThatCannotBeChecked(t *testing.T) {
	input := numberFiles(t, 2, 3, 100, smallWhole)
	random := combining(listSum, func([]float64) []float64 { return []float64{rand.Float64()} })
	for _, mode := range checkModes {
		report, err := mode.run(t, input, random)
		if checked, skipped := checkedKeys(report); err != nil || checked != 0 || !strings.Contains(skipped, "different answers") {
			t.Errorf("a random reducer (%s): %+v, %v", mode.name, report.Checks, err)
		}
	}
	report, err := checkModes[0].run(t, input, combining(listSum, func(v []float64) []float64 {
		if v = listSum(v); v[0] < 3000 {
			panic("too little")
		}
		return v
	}))
	if checked, skipped := checkedKeys(report); err != nil || checked != 0 || !strings.Contains(skipped, "too little") {
		t.Errorf("a reducer that needs all of the values: %+v, %v", report.Checks, err)
	}
}

func TestReducerWithSetUpIsNotProbed(t *testing.T) {
	input := numberFiles(t, 2, 3, 20, smallWhole)
	var calls atomic.Int32
	steps := func(combine listFunc) func(numberPairs) numberPairs {
		return func(d numberPairs) numberPairs {
			return faro.ReduceWith(faro.Combine(d, onList(combine)), func(*faro.Task) (numberReducer, error) {
				return func(string, numbers, numberOut) error {
					if calls.Add(1) > 3 {
						return errors.New("called more than once for a key")
					}
					return nil
				}, nil
			})
		}
	}
	report, err := checkModes[0].run(t, input, steps(listSum))
	if checked, skipped := checkedKeys(report); err != nil || checked != 3 || !strings.Contains(skipped, "only with itself") {
		t.Errorf("got %+v, %v", report.Checks, err)
	}
	if _, err := checkModes[0].run(t, input, steps(listMean)); !isMismatch(err) || calls.Load() != 3 {
		t.Errorf("a mean of means: got %v after %d calls", err, calls.Load())
	}
}
