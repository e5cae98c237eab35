// Package farotest runs jobs in tests.
//
// A small input makes one task, which never spills and never merges, so a job can
// pass its tests and go wrong at scale. [Check] brings about on a few records what
// otherwise takes gigabytes.
package farotest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// Run returns what steps makes of input. If the job fails, so does the test, at once.
func Run[In, Out any](t testing.TB, input []In, steps func(faro.Dataset[In]) faro.Dataset[Out]) []Out {
	t.Helper()
	return mustRun(t, fromSlice(input, steps)).records
}

// Check is [Run], but then runs the job again under hostile settings: with tiny
// splits, forced spills, several parts, its combiners never and always, and fresh
// values in place of reused ones. It fails the test if the records, their order or
// the counters change. Floating-point numbers may differ by rounding.
func Check[In, Out any](t testing.TB, input []In, steps func(faro.Dataset[In]) faro.Dataset[Out]) []Out {
	t.Helper()
	return CheckJob(t, fromSlice(input, steps))
}

// CheckJob is [Check] for a job that makes its own inputs, from files or from several slices.
func CheckJob[Out any](t testing.TB, build func(*faro.Job) faro.Dataset[Out]) []Out {
	t.Helper()
	want := mustRun(t, build)
	for _, s := range hostile {
		if got, err := run(t.Context(), t.TempDir(), s, build); err != nil {
			t.Errorf("%s, the job fails: %v", s.name, err)
		} else if change := want.compare(got); change != "" {
			t.Errorf("%s, %s", s.name, change)
		}
	}
	return want.records
}

// A setting is a way to run a job that must not change its answer.
type setting struct {
	name   string
	config faro.Config
	tuning engine.Tuning
}

var (
	tinySplits = engine.Tuning{SplitSize: 3}
	spilling   = engine.Tuning{SplitSize: 7, BlockSize: 64, TaskMemory: 1, FanIn: 2}

	// The first run is on one thread too, so that a setting differs from it in one way.
	usual   = setting{config: faro.Config{Threads: 1}}
	hostile = []setting{
		{"with tiny splits", faro.Config{Threads: 4}, tinySplits},
		{"with forced spills", faro.Config{Threads: 2}, spilling},
		{"with several parts", faro.Config{Threads: 2, Parts: 3}, engine.Tuning{}},
		{"with no combiner", usual.config, engine.Tuning{NoCombine: true}},
		{"with the combiner run on every key", faro.Config{Threads: 2, VerifyCombiner: true}, spilling},
		{"with fresh values in place of reused ones", usual.config, engine.Tuning{NoReuse: true}},
	}
)

func fromSlice[In, Out any](input []In, steps func(faro.Dataset[In]) faro.Dataset[Out]) func(*faro.Job) faro.Dataset[Out] {
	return func(job *faro.Job) faro.Dataset[Out] { return steps(faro.FromSlice(job, input)) }
}

type answer[Out any] struct {
	records  []Out
	counters map[string]int64
}

func mustRun[Out any](t testing.TB, build func(*faro.Job) faro.Dataset[Out]) answer[Out] {
	t.Helper()
	a, err := run(t.Context(), t.TempDir(), usual, build)
	if err != nil {
		t.Fatalf("the job fails: %v", err)
	}
	return a
}

func run[Out any](ctx context.Context, dir string, s setting, build func(*faro.Job) faro.Dataset[Out]) (a answer[Out], err error) {
	s.config.TempDir = dir
	report, err := faro.Run(engine.WithTuning(ctx, s.tuning), s.config, func(job *faro.Job) (err error) {
		a.records, err = faro.Collect(build(job))
		return err
	})
	a.counters = report.Counters
	return a, err
}

// compare says how got differs from a, or returns "".
func (a answer[Out]) compare(got answer[Out]) string {
	for i := range max(len(a.records), len(got.records)) {
		if i < min(len(a.records), len(got.records)) && check.Same(a.records[i], got.records[i]) {
			continue
		}
		change := fmt.Sprintf("record %d changes from %s to %s", i, a.show(i), got.show(i))
		if check.SameInAnyOrder(a.records, got.records) {
			change += "; only the order differs, as it does after a range over a map"
		}
		return change
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(a.counters)), slices.Sorted(maps.Keys(got.counters))) {
		if a.counters[name] != got.counters[name] {
			return fmt.Sprintf("counter %q changes from %d to %d", name, a.counters[name], got.counters[name])
		}
	}
	return ""
}

func (a answer[Out]) show(i int) string {
	if i >= len(a.records) {
		return "nothing"
	}
	return check.Show(a.records[i])
}
