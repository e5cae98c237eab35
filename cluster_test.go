package faro_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/clustertest"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// newCluster returns a cluster of three slots, with tasks of size bytes.
func newCluster(seed uint64, size int64, build func(*faro.Job) error) *clustertest.Cluster {
	return &clustertest.Cluster{
		Build: func(j *engine.Job) error { return build(faro.NewJob(j)) },
		Rand:  rand.New(rand.NewPCG(seed, 3)), Width: 3, Size: size,
	}
}

// steadyTotals are those that no setting may change.
func steadyTotals(r faro.Report) [5]int64 {
	t := r.Totals
	return [...]int64{t.MapInput, t.Rejected, t.Output, t.BytesRead, t.BytesWritten}
}

// randomJob builds the same job each time that it is called.
func randomJob(t testing.TB, seed uint64, parts int, inputs []modelInput) func(*faro.Job) error {
	return func(job *faro.Job) error {
		(&modelJob{t: t, r: rand.New(rand.NewPCG(seed, 5)), job: job, parts: parts}).build(inputs)
		return nil
	}
}

func TestRandomJobsOnACluster(t *testing.T) {
	var surveys, widest int
	for seed := range uint64(*modelSeeds / 3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 4))
			inputs := []modelInput{randomInput(t, r), randomInput(t, r)}
			cfg := faro.Config{Parts: pick(r, 1, 2, 3, 7), Threads: pick(r, 1, 1, 2), Memory: 256 << 20, VerifyCombiner: r.IntN(8) == 0}
			build := randomJob(t, seed, cfg.Parts, inputs)
			run := func(ctx context.Context) (map[string]string, [5]int64) {
				cfg.Output = filepath.Join(t.TempDir(), "out")
				report, err := faro.Run(ctx, cfg, build)
				if err != nil {
					t.Fatalf("%+v: %v", cfg, err)
				}
				return filesUnder(t, cfg.Output), steadyTotals(report)
			}
			want, wantTotals := run(t.Context())
			cluster := newCluster(seed, pick[int64](r, 1<<20, 30_000, 2000), build)
			tuning := engine.Tuning{
				SplitSize: pick[int64](r, 0, 30, 100, 1000), BlockSize: pick(r, 0, 1, 64),
				TaskMemory: pick(r, 0, 0, 500, 100_000), FanIn: pick(r, 0, 2),
			}
			got, totals := run(engine.WithCluster(engine.WithTuning(t.Context(), tuning), cluster))
			if !maps.Equal(got, want) || totals != wantTotals {
				t.Fatalf("%+v, %+v\n got %v %q\nwant %v %q", cfg, tuning, totals, got, wantTotals, want)
			}
			for _, round := range cluster.Rounds {
				widest = max(widest, len(round.Tasks))
				if strings.HasPrefix(round.Name, "Survey") {
					surveys++
				}
			}
		})
	}
	if flag.Lookup("test.run").Value.String() == "" && (surveys == 0 || widest < 7) {
		t.Errorf("there were %d surveys, and no round had more than %d tasks", surveys, widest)
	}
}

// numbersFile returns a file of the numbers below n in a fixed, mixed order.
func numbersFile(t *testing.T, n int) string {
	var text []byte
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		text = fmt.Appendf(text, "%d\n", i)
	}
	path := filepath.Join(t.TempDir(), "numbers")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func numbersOf(job *faro.Job) faro.Dataset[int] {
	return faro.Map(faro.Lines(job, job.Inputs), func(line string, out *faro.Emitter[int]) error {
		n, err := strconv.Atoi(line)
		out.Emit(n)
		out.Count("numbers", 1)
		return err
	})
}

func byLastDigit(n int, out *faro.PairEmitter[int, float64]) error {
	out.Emit(n%10, float64(n))
	return nil
}

// A bothWays is a job that has run here, and on a cluster.
type bothWays struct {
	cluster *clustertest.Cluster
	outputs [2]string
	reports [2]faro.Report
	errs    [2]error
}

func runBothWays(t *testing.T, cfg faro.Config, build func(*faro.Job) error) (b bothWays) {
	b.cluster = newCluster(1, 16<<10, build)
	cfg.Threads, cfg.Memory = 1, 256<<20
	ctx := engine.WithTuning(t.Context(), engine.Tuning{SplitSize: 1000})
	for i, ctx := range []context.Context{ctx, engine.WithCluster(ctx, b.cluster)} {
		cfg.Output = filepath.Join(t.TempDir(), "out")
		b.outputs[i] = cfg.Output
		b.reports[i], b.errs[i] = faro.Run(ctx, cfg, build)
	}
	return b
}

func (b bothWays) mustAgree(t *testing.T) {
	t.Helper()
	if err := errors.Join(b.errs[:]...); err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(filesUnder(t, b.outputs[0]), filesUnder(t, b.outputs[1])) {
		t.Error("the outputs differ")
	}
	here, there := b.reports[0], b.reports[1]
	if !maps.Equal(here.Counters, there.Counters) || steadyTotals(here) != steadyTotals(there) ||
		here.Totals.ReduceInput-here.Totals.CombineOutput != there.Totals.ReduceInput-there.Totals.CombineOutput ||
		here.Totals.ReduceGroups != there.Totals.ReduceGroups {
		t.Errorf("the counts differ:\n%+v %v\n%+v %v", here.Totals, here.Counters, there.Totals, there.Counters)
	}
}

func TestClusterSharesOutASort(t *testing.T) {
	for name, by := range map[string]func(int) int{
		"distinct keys":            func(n int) int { return n },
		"keys that span the parts": func(n int) int { return n % 3 },
	} {
		t.Run(name, func(t *testing.T) {
			b := runBothWays(t, faro.Config{Inputs: []string{numbersFile(t, 5000)}, Parts: 7}, func(job *faro.Job) error {
				faro.WriteText(faro.SortBy(numbersOf(job), by), job.Output)
				return nil
			})
			b.mustAgree(t)
			// A survey, the map and the sort: the parts are written without another shuffle.
			if rounds := b.cluster.Rounds; len(rounds) != 3 || len(rounds[2].Tasks) < 2 {
				t.Errorf("%d rounds, the last with %d tasks", len(rounds), len(rounds[len(rounds)-1].Tasks))
			}
		})
	}
}

func TestClusterPartsFollowTheInput(t *testing.T) {
	b := runBothWays(t, faro.Config{Inputs: []string{numbersFile(t, 10_000)}}, func(job *faro.Job) error {
		faro.WriteText(numbersOf(job), job.Output)
		return nil
	})
	if got := len(filesUnder(t, b.outputs[1])); got != 3 {
		t.Errorf("%d parts for 48 KiB at 16 KiB a task: %v", got, b.errs[1])
	}
}

func TestClusterReplaysWhatTheBuilderRead(t *testing.T) {
	side := numbersFile(t, 3)
	b := runBothWays(t, faro.Config{Inputs: []string{numbersFile(t, 300)}, Parts: 2}, func(job *faro.Job) error {
		text, err := job.ReadFile(side)
		if _, missing := job.ReadFile(side + "-missing"); !errors.Is(missing, os.ErrNotExist) {
			return fmt.Errorf("a missing file gave %w", missing)
		}
		numbers := numbersOf(job)
		for round := 0; err == nil && round < 3; round++ {
			var least []int
			if least, err = faro.Collect(faro.Top(numbers, 1, func(n int) int { return -n })); err != nil {
				panic(err) // a task must never get here
			}
			step := least[0] + len(text) + int(job.Counter("numbers"))/100
			numbers = faro.Filter(numbers, func(n int) bool { return n > step })
		}
		faro.WriteText(numbers, job.Output)
		return err
	})
	b.mustAgree(t)
}

func TestClusterFailsInTheSameWords(t *testing.T) {
	mean := func(_ int, values faro.Values[float64], out *faro.Emitter[float64]) error {
		var sum, n float64
		for v := range values.All() {
			sum, n = sum+v, n+1
		}
		out.Emit(sum / n)
		return nil
	}
	failOn := func(bad ...int) func(*faro.Job) faro.Dataset[faro.Pair[int, float64]] {
		return func(job *faro.Job) faro.Dataset[faro.Pair[int, float64]] {
			return faro.Map(numbersOf(job), func(n int, out *faro.PairEmitter[int, float64]) error {
				if slices.Contains(bad, n) {
					return errors.New("unlucky")
				}
				return byLastDigit(n, out)
			})
		}
	}
	for _, c := range []struct {
		name    string
		skipBad int64
		pairs   func(*faro.Job) faro.Dataset[faro.Pair[int, float64]]
		lines   int // that must be the same; 0 for all
	}{
		{name: "a mapper's error", pairs: failOn(13)},
		{name: "too many bad records", skipBad: 4, pairs: failOn(1, 2, 3, 4, 5)},
		{name: "a reducer's error", pairs: func(job *faro.Job) faro.Dataset[faro.Pair[int, float64]] {
			return faro.Reduce(failOn()(job), func(key int, _ faro.Values[float64], _ *faro.Emitter[float64]) error {
				return map[int]error{7: errors.New("unlucky")}[key]
			})
		}},
		{name: "a wrong combiner", lines: 1, pairs: func(job *faro.Job) faro.Dataset[faro.Pair[int, float64]] {
			return faro.Reduce(faro.Combine(faro.Map(numbersOf(job), func(n int, out *faro.PairEmitter[int, float64]) error {
				out.Emit(0, float64(n))
				return nil
			}), mean), mean)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := runBothWays(t, faro.Config{Inputs: []string{numbersFile(t, 3000)}, Parts: 2, SkipBad: c.skipBad}, func(job *faro.Job) error {
				faro.WriteText(c.pairs(job), job.Output)
				return nil
			})
			var said [2][]string
			for i, err := range b.errs {
				if _, transient := errors.AsType[engine.Transient](err); err == nil || transient {
					t.Fatalf("run %d ended with %#v", i, err)
				}
				said[i] = strings.Split(err.Error(), "\n")
				said[i] = said[i][:cmp.Or(c.lines, len(said[i]))]
			}
			if !slices.Equal(said[0], said[1]) {
				t.Errorf("here: %v\nthere: %v", b.errs[0], b.errs[1])
			}
			if left, _ := os.ReadDir(filepath.Dir(b.outputs[1])); len(left) > 0 {
				t.Errorf("%v is left", left)
			}
		})
	}
}

func TestClusterListsRejectedRecords(t *testing.T) {
	b := runBothWays(t, faro.Config{Inputs: []string{numbersFile(t, 3000)}, Parts: 3, SkipBad: 30}, func(job *faro.Job) error {
		faro.WriteText(faro.Map(numbersOf(job), func(n int, out *faro.Emitter[int]) error {
			out.Emit(n / (n % 100))
			return nil
		}), job.Output)
		return nil
	})
	b.mustAgree(t)
	here, _ := os.ReadFile(filepath.Join(b.outputs[0], "_rejected"))
	there, _ := os.ReadFile(filepath.Join(b.outputs[1], "_rejected"))
	if strings.Count(string(here), "\n") != 30 || string(here) != string(there) {
		t.Errorf("here:\n%s\nthere:\n%s", here, there)
	}
}

func TestClusterNoticesAnUnsteadyBuilder(t *testing.T) {
	for want, build := range map[string]func(job *faro.Job, call int){
		"FromSlice":             func(job *faro.Job, call int) { faro.WriteText(faro.FromSlice(job, []int{call}), job.Output) },
		"where the driver has ": func(job *faro.Job, call int) { sortTimes(job, call) },
		"the task asked for the file": func(job *faro.Job, call int) {
			_, err := job.ReadFile(fmt.Sprint("file", call))
			if !errors.Is(err, os.ErrNotExist) {
				panic(err)
			}
			sortTimes(job, 0)
		},
	} {
		calls := 0
		b := runBothWays(t, faro.Config{}, func(job *faro.Job) error {
			calls++
			build(job, calls)
			return nil
		})
		if got := fmt.Sprint(b.errs[1]); b.errs[0] != nil || !strings.Contains(got, "not built the same way twice") || !strings.Contains(got, want) {
			t.Errorf("want %q in: %v", want, got)
		}
	}
}

func sortTimes(job *faro.Job, n int) {
	d := faro.FromSlice(job, []int{2, 1})
	for range n {
		d = faro.Sort(d)
	}
	faro.WriteText(d, job.Output)
}

// A countingSink keeps the last try at each part, and counts its endings.
type countingSink struct {
	mu              sync.Mutex
	parts           map[int]int
	commits, aborts int
}

func (s *countingSink) WritePart(_ context.Context, part int, records iter.Seq[int]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.parts[part] = len(slices.Collect(records))
	return nil
}

func (s *countingSink) Commit(context.Context) error { s.commits++; return nil }
func (s *countingSink) Abort() error                 { s.aborts++; return nil }

func TestOnlyTheDriverEndsASink(t *testing.T) {
	sink := &countingSink{parts: map[int]int{}}
	build := func(job *faro.Job) error {
		faro.WriteTo(faro.Sort(numbersOf(job)), sink)
		return nil
	}
	ctx := engine.WithCluster(t.Context(), newCluster(1, 4000, build))
	_, err := faro.Run(ctx, faro.Config{Inputs: []string{numbersFile(t, 3000)}, Parts: 3}, build)
	if err != nil || sink.commits != 1 || sink.aborts != 0 || !maps.Equal(sink.parts, map[int]int{0: 1000, 1: 1000, 2: 1000}) {
		t.Errorf("%v: %+v", err, sink)
	}
}
