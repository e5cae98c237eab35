package faro_test

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/faro-mapreduce/faro"
)

// emitRecovering emits v as code that distrusts a library does.
func emitRecovering[T any](out *faro.Emitter[T], v T) {
	defer func() { _ = recover() }()
	out.Emit(v)
}

func panicOnCulprit(line string) bool {
	if line == "culprit" {
		panic("boom")
	}
	return true
}

func TestRecoverCannotHideDownstreamPanic(t *testing.T) {
	type lines = faro.Dataset[string]
	recoveringMap := func(d lines) lines {
		return faro.Map(d, func(line string, out *faro.Emitter[string]) error {
			emitRecovering(out, line)
			return nil
		})
	}
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a\nculprit\nb\n"})
		for _, downstream := range []func(lines) lines{
			func(d lines) lines { return faro.Filter(d, panicOnCulprit) },
			func(d lines) lines { return faro.SortBy(d, panicOnCulprit) },
			func(d lines) lines { return faro.Filter(recoveringMap(d), panicOnCulprit) },
		} {
			job := writing(func(job *faro.Job) lines { return downstream(recoveringMap(inputLines(job))) })
			_ = s.fails(job, "a:2: panic: boom", "panicOnCulprit")
		}

		_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			pairs := each(inputLines(job), func(line string) faro.Pair[string, int] { return kv(line, 1) })
			reduced := faro.Reduce(pairs, func(_ string, _ faro.Values[int], out *faro.Emitter[int]) error {
				emitRecovering(out, 1)
				return nil
			})
			return faro.Filter(reduced, func(p faro.Pair[string, int]) bool { return panicOnCulprit(p.Key) })
		}), `key "culprit": panic: boom`)

		_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			pairs := faro.Map(inputLines(job), func(line string, out *faro.Emitter[faro.Pair[string, int]]) error {
				for i := range 1000 {
					emitRecovering(out, kv(line, i))
				}
				return nil
			})
			return faro.Fold(pairs, faro.Aggregator[int, int, int]{
				Add:    func(_ *int, i int) error { panicOnCulprit(map[int]string{500: "culprit"}[i]); return nil },
				Merge:  func(_, _ *int) error { return nil },
				Result: func(*int) (int, error) { return 0, nil },
			})
		}), "panic: boom")

		s.SkipBad = 1
		s.run(writing(func(job *faro.Job) lines { return faro.Filter(recoveringMap(inputLines(job)), panicOnCulprit) }))
		s.equal(s.rejected(), []string{"a:2 culprit"})
	})
}

// An undecodable fails when it is read back from a shuffle.
type undecodable int

func (undecodable) MarshalBinary() ([]byte, error) { return nil, nil }
func (*undecodable) UnmarshalBinary([]byte) error  { return errRefused }

func TestRecoverCannotHideDecodingFailure(t *testing.T) {
	s := newSandbox(t)
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
		pairs := faro.FromSlice(job, []faro.Pair[string, undecodable]{{"k", 1}})
		return faro.Reduce(pairs, func(_ string, values faro.Values[undecodable], out *faro.Emitter[int]) error {
			defer func() { _ = recover() }()
			out.Emit(len(slices.Collect(values.All())))
			return nil
		})
	}), `key "k"`, errRefused.Error())
}

func TestMapperMayRecoverItsOwnPanic(t *testing.T) {
	s := newSandbox(t)
	s.equal(records(s, func(job *faro.Job) faro.Dataset[string] {
		return faro.Map(faro.FromSlice(job, []string{"a", "culprit", "b"}), func(line string, out *faro.Emitter[string]) error {
			defer func() { _ = recover() }()
			panicOnCulprit(line)
			out.Emit(line)
			return nil
		})
	}), []string{"a", "b"})
}

// runConcurrently calls f on three new goroutines and on the calling one.
func runConcurrently(f func()) {
	var group sync.WaitGroup
	for range 3 {
		group.Go(f)
	}
	f()
	group.Wait()
}

func TestEmitFromSeveralGoroutines(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		const emitCount = 2000
		report := s.run(writing(func(job *faro.Job) faro.Dataset[faro.Pair[[]byte, int]] {
			pairs := faro.Map(faro.FromSlice(job, []byte("ab")), func(letter byte, out *faro.PairEmitter[[]byte, int]) error {
				runConcurrently(func() {
					key := []byte{0}
					for range emitCount {
						key[0] = letter
						out.Emit(key, 1)
						key[0] = 'x'
						out.Count("Emits", 1)
					}
				})
				return nil
			})
			return faro.Reduce(faro.Combine(pairs, addUp), func(_ []byte, values faro.Values[int], out *faro.Emitter[int]) error {
				total := 0
				for n := range values.All() {
					total += n
				}
				runConcurrently(func() { out.Emit(total) })
				return nil
			})
		}))
		s.equal(s.parts(), []string{strings.Repeat("a\t8000\n", 4) + strings.Repeat("b\t8000\n", 4)})
		s.equal(report.Counters["Emits"], int64(2*4*emitCount))
	})
}

func TestEmitKeepsOrderAcrossGoroutines(t *testing.T) {
	s := newSandbox(t)
	s.equal(records(s, func(job *faro.Job) faro.Dataset[int] {
		return faro.Map(faro.FromSlice(job, []int{0, 4}), func(first int, out *faro.Emitter[int]) error {
			next, stop := iter.Pull(func(yield func(int) bool) {
				out.Emit(first)
				yield(first + 1)
				out.Emit(first + 2)
				out.Emit(first + 3)
			})
			defer stop()
			for n, ok := next(); ok; n, ok = next() {
				out.Emit(n)
			}
			return nil
		})
	}), upTo(8, itself))
}

func TestEmitFromOtherGoroutineReportsFailures(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a\nculprit\n"})
	s.Memory = 64 << 20
	emitInBackground := func(job *faro.Job, emitCount int) faro.Dataset[string] {
		return faro.Map(inputLines(job), func(line string, out *faro.Emitter[string]) error {
			var group sync.WaitGroup
			group.Go(func() {
				for range emitCount {
					out.Emit(line)
				}
			})
			group.Wait()
			return nil
		})
	}
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[string] {
		return faro.Filter(emitInBackground(job, 1), panicOnCulprit)
	}), "a:2: panic: boom")
	s.SkipBad = 2
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[string] {
		return faro.Filter(emitInBackground(job, 1<<20), func(string) bool { return false })
	}), "a:1", "other goroutines", "8.0 MiB")
}

// A nil function is the one way for a program to make faro's own code panic.
func TestEnginePanicIsNotAttributedToRecord(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "innocent\n"})
	s.SkipBad = 1
	err := s.fails(writing(func(job *faro.Job) faro.Dataset[string] { return faro.Filter(inputLines(job), nil) }),
		"panic in faro", "nil pointer", "faro.Filter", "map.go")
	if strings.Contains(err.Error(), "innocent") {
		t.Errorf("the error names an input record:\n%v", err)
	}
}

func TestReadFileFromTasks(t *testing.T) {
	s := newSandbox(t)
	s.Threads = 4
	const fileCount = 200
	for i := range fileCount {
		s.write(tree{fmt.Sprint("side/", i): fmt.Sprint(i)})
	}
	s.equal(records(s, func(job *faro.Job) faro.Dataset[string] {
		return faro.Map(faro.FromSlice(job, upTo(fileCount, itself)), func(i int, out *faro.Emitter[string]) error {
			text, err := job.ReadFile(s.path(fmt.Sprint("side/", i)))
			out.Emit(string(text))
			if _, missingErr := job.ReadFile(s.path("missing")); missingErr == nil {
				return errors.New("a missing file was read")
			}
			return err
		})
	}), upTo(fileCount, func(i int) string { return fmt.Sprint(i) }))
}
