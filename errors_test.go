package faro_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
)

var errRefused = errors.New("refused by the test")

func TestAMappersFailureNamesTheRecord(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		text := "\ufeff" + strings.Repeat("good\r\n", 20) + "\r\nculprit\r\ngood\r\n"
		s.write(tree{"first": "good\n", "plain": text, "packed.gz": gzipped(text)})
		failing := func(fail func() error) func(*faro.Job) error {
			return writing(func(job *faro.Job) faro.Dataset[string] {
				return faro.Sort(faro.Map(each(inputLines(job), strings.ToUpper), func(line string, out *faro.Emitter[string]) error {
					if out.Emit(line); line == "CULPRIT" {
						return fail()
					}
					return nil
				}))
			})
		}
		for _, name := range []string{"plain", "packed.gz"} {
			s.Inputs = []string{s.path("first"), s.path(name)}
			err := s.fails(failing(func() error { return errRefused }), name+":22: refused", `"culprit"`, "Map at errors_test.go")
			s.equal(errors.Is(err, errRefused), true)
			_ = s.fails(failing(func() error { panic("boom") }), name+":22: panic: boom", `"culprit"`, "errors_test.go")
		}
	})
}

func TestAFailureAfterAShuffleNamesTheKey(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a 1\nculprit 2\nculprit 3\nz 4\n"})
		refuse := func(key string, values faro.Values[int], out *faro.Emitter[int]) error {
			if key == "culprit" {
				return errRefused
			}
			return addUp(key, values, out)
		}
		type sums = faro.Dataset[faro.Pair[string, int]]
		for _, build := range []func(*faro.Job) sums{
			func(job *faro.Job) sums { return faro.Reduce(inputPairs(job), refuse) },
			func(job *faro.Job) sums { return faro.Reduce(faro.Combine(inputPairs(job), refuse), refuse) },
			func(job *faro.Job) sums { return faro.Reduce(faro.SortValues(inputPairs(job), itself), refuse) },
			func(job *faro.Job) sums {
				return faro.CoGroup(inputPairs(job), inputPairs(job), func(key string, left, _ faro.Values[int], out *faro.Emitter[int]) error {
					return refuse(key, left, out)
				})
			},
			func(job *faro.Job) sums {
				return faro.Filter(inputSums(job), func(p faro.Pair[string, int]) bool {
					if p.Key == "culprit" {
						panic(errRefused)
					}
					return true
				})
			},
		} {
			err := s.fails(writing(build), `key "culprit"`)
			s.equal(errors.Is(err, errRefused), true)
		}
	})
}

func TestAFailureInASliceOrKeptDataNamesTheRecord(t *testing.T) {
	s := newSandbox(t)
	for _, keep := range []bool{false, true} {
		_ = s.fails(writing(func(job *faro.Job) faro.Dataset[int] {
			numbers := faro.FromSlice(job, []int{1, 2, 31337, 4})
			if keep {
				s.check(faro.Keep(numbers))
			}
			return faro.Map(numbers, func(n int, _ *faro.Emitter[int]) error {
				if n > 100 {
					return errRefused
				}
				return nil
			})
		}), "31337")
	}
}

func TestTypesThatCannotWorkAreRefusedBeforeAnyInputIsRead(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a\n"})
	type hooked struct{ OnDone func() }
	for op, use := range map[string]func(job *faro.Job){
		"Sort":      func(job *faro.Job) { faro.Sort(unread[hooked](job)) },
		"Keep":      func(job *faro.Job) { _ = faro.Keep(unread[hooked](job)) },
		"WriteText": func(job *faro.Job) { faro.WriteText(unread[hooked](job), job.Output) },
		"Reduce": func(job *faro.Job) {
			faro.Reduce(faro.SortValues(inputPairs(job), func(int) hooked { return hooked{} }), addUp)
		},
	} {
		_ = s.fails(func(job *faro.Job) error {
			faro.WriteText(unread[string](job), job.Output+"/fine")
			use(job)
			return nil
		}, op+" at errors_test.go", "field OnDone")
	}
}

// unread returns a dataset that fails if it is ever computed.
func unread[T any](job *faro.Job) faro.Dataset[T] {
	return each(inputLines(job), func(string) T { panic("a record was read") })
}

func TestBadSettingsAreAllReported(t *testing.T) {
	s := newSandbox(t)
	s.Memory, s.Threads, s.Parts, s.Compress = 1000, -1, -2, "rar"
	_ = s.fails(writing(inputLines), "memory", "threads", "parts", "rar")
}

func TestABuildersMistakes(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a 1\n", "in/b": "b two\n"})
	var stale faro.Dataset[string]
	_ = s.fails(func(job *faro.Job) error { stale = inputLines(job); panic("boom") }, "boom", "errors_test.go")
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[string] { return faro.Union(inputLines(job), stale) }), "different jobs")
	_ = s.fails(writing(func(*faro.Job) (none faro.Dataset[int]) { return none }), "Dataset")
	_ = s.fails(func(job *faro.Job) error {
		_ = faro.Keep(inputSums(job))
		faro.WriteText(faro.FromSlice(job, []int{1}), job.Output)
		return nil
	}, "two")
	if _, err := faro.Collect(stale); err == nil {
		t.Error("a dataset was computed after its job had ended")
	}
}

// Publishing _SUCCESS alone would pass off the slip as a job with no results.
func TestAJobThatWritesNothingToItsOutputFails(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a 1\n"})
	s.run(writing(inputSums))
	s.Overwrite = true
	_ = s.fails(func(job *faro.Job) error { inputSums(job); return nil }, "WriteText")
}

func TestValuesAndEmittersExpire(t *testing.T) {
	s := newSandbox(t)
	s.Threads = 1
	s.write(tree{"in/a": "a 1\nb 2\n"})
	var first *faro.Values[int]
	var emitter *faro.Emitter[int]
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
		return faro.Reduce(inputPairs(job), func(key string, values faro.Values[int], out *faro.Emitter[int]) error {
			if first == nil {
				first, emitter = &values, out //faro:ignore the mistake under test
			}
			return addUp(key, *first, out)
		})
	}), "used after the call", `key "b"`)
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "used after the call") {
			t.Errorf("a late Emit gave %v", err)
		}
	}()
	emitter.Emit(1)
}

func TestUserCodeCannotHideAFailure(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a\n"})
		mapping := func(f func(out *faro.Emitter[string])) func(*faro.Job) error {
			return writing(func(job *faro.Job) faro.Dataset[string] {
				return faro.Map(inputLines(job), func(_ string, out *faro.Emitter[string]) error { f(out); return nil })
			})
		}
		_ = s.fails(mapping(func(*faro.Emitter[string]) { runtime.Goexit() }), "goroutine")
		_ = s.fails(mapping(func(out *faro.Emitter[string]) {
			defer func() { _ = recover() }()
			out.Emit("two\nlines")
		}), "line feed")
	})
}

func TestCancellation(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		ctx, cancel := context.WithCancelCause(s.ctx)
		defer cancel(nil)
		s.ctx = ctx
		err := s.fails(writing(func(job *faro.Job) faro.Dataset[int] {
			return faro.Sort(faro.Map(faro.FromSlice(job, upTo(100, itself)), func(n int, out *faro.Emitter[int]) error {
				if out.Emit(n); n == 50 {
					cancel(errRefused)
					<-out.Context().Done()
				}
				return nil
			}))
		}))
		s.equal(errors.Is(err, errRefused), true)
	})
}

// A source of the user's own emits a whole shard in one call, perhaps for hours.
func TestCancellationStopsAMapperThatOnlyEmits(t *testing.T) {
	type pairs = faro.Dataset[faro.Pair[string, int]]
	for name, next := range map[string]func(pairs) pairs{
		"write":   itself[pairs],
		"sort":    faro.Sort[faro.Pair[string, int]],
		"reduce":  func(d pairs) pairs { return faro.Reduce(d, addUp) },
		"combine": func(d pairs) pairs { return faro.Reduce(faro.Combine(d, addUp), addUp) },
	} {
		s := newSandbox(t)
		ctx, cancel := context.WithCancel(s.ctx)
		s.ctx = ctx
		_ = s.fails(writing(func(job *faro.Job) pairs {
			return next(faro.Map(faro.FromSlice(job, []int{0}), func(_ int, out *faro.PairEmitter[string, int]) error {
				cancel()
				for start := time.Now(); time.Since(start) < 5*time.Second; {
					out.Emit("k", 1)
				}
				t.Errorf("%s: the mapper was never stopped", name)
				return nil
			}))
		}), "canceled")
	}
}

func TestEveryTaskIsCleanedUp(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		var open atomic.Int64
		build := func(failIn string) func(*faro.Job) error {
			outcome := func(step string) error {
				if step == failIn {
					return errors.New(step + " went wrong")
				}
				return nil
			}
			return writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
				pairs := faro.FromSlice(job, upTo(50, func(i int) faro.Pair[string, int] { return kv(strconv.Itoa(i%10), 1) }))
				return faro.ReduceWith(faro.Combine(pairs, addUp), func(t *faro.Task) (func(string, faro.Values[int], *faro.Emitter[int]) error, error) {
					open.Add(1)
					t.Cleanup(func() error { open.Add(-1); return outcome("cleanup") })
					return func(key string, values faro.Values[int], out *faro.Emitter[int]) error {
						return errors.Join(addUp(key, values, out), outcome("reduce"))
					}, outcome("setup")
				})
			})
		}
		for _, failIn := range []string{"setup", "reduce", "cleanup"} {
			_ = s.fails(build(failIn), failIn+" went wrong")
			s.equal(open.Load(), int64(0))
		}
		s.run(build(""))
		s.equal(open.Load(), int64(0))
	})
}

func TestCountersAreLimited(t *testing.T) {
	s := newSandbox(t)
	_ = s.fails(writing(func(job *faro.Job) faro.Dataset[int] {
		return faro.Map(faro.FromSlice(job, upTo(1001, itself)), func(n int, out *faro.Emitter[int]) error {
			out.Count(string(rune('a'+n)), 1)
			return nil
		})
	}), "1000 counters")
}

func TestAWrongCombinerIsStopped(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/north": "1950 0\n1950 20\n1950 10\n", "in/south": "1950 25\n1950 15\n"})
		mean := func(_ string, values faro.Values[int], out *faro.Emitter[int]) error {
			all, total := slices.Collect(values.All()), 0
			for _, n := range all {
				total += n
			}
			out.Emit(total / len(all))
			return nil
		}
		_ = s.fails(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			return faro.Reduce(faro.Combine(inputPairs(job), mean), mean)
		}), "1950", "Combine at errors_test.go")
	})
}
