package faro_test

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/faro-mapreduce/faro"
)

// counted returns d, and adds to calls and to a counter whenever one of its records is computed.
func counted[T any](d faro.Dataset[T], calls *atomic.Int64) faro.Dataset[T] {
	return faro.Map(d, func(v T, out *faro.Emitter[T]) error {
		calls.Add(1)
		out.Count("Records", 1)
		out.Emit(v)
		return nil
	})
}

func TestADatasetUsedTwiceIsComputedOnce(t *testing.T) {
	type pairs = faro.Dataset[faro.Pair[string, int]]
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "a 1\nb 2\na 3\n"})
		s.Overwrite, s.DropFolders = true, true
		for name, use := range map[string]func(d pairs, out string) error{
			"two outputs": func(d pairs, out string) error {
				faro.WriteText(d, out+"/plain")
				faro.WriteText(faro.Sort(d), out+"/sorted")
				return nil
			},
			"self join": func(d pairs, out string) error {
				faro.WriteText(faro.Join(d, faro.Reduce(faro.Union(d, d), addUp)), out)
				return nil
			},
			"collected": func(d pairs, out string) error {
				_, err := faro.Collect(d)
				faro.WriteText(d, out)
				return err
			},
			"declared before a result": func(d pairs, out string) error {
				sorted := faro.Sort(d)
				_, err := faro.Collect(faro.Reduce(d, addUp))
				faro.WriteText(sorted, out)
				return err
			},
			"declared after a result": func(d pairs, out string) error {
				_, err := faro.Collect(faro.Reduce(d, addUp))
				faro.WriteText(faro.Sort(d), out)
				return err
			},
		} {
			var calls atomic.Int64
			report := s.run(func(job *faro.Job) error { return use(counted(inputPairs(job), &calls), job.Output) })
			s.equal(kv(name, []int64{calls.Load(), report.Counters["Records"], report.Totals.MapInput}), kv(name, []int64{3, 3, 3}))
		}
	})
}

// A round's function must not run again once the variables that it uses have moved on.
func TestALoopWithoutKeep(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.equal(records(s, func(job *faro.Job) faro.Dataset[int] {
			numbers, largest := faro.FromSlice(job, []int{1, 2}), 0
			for range 3 {
				numbers = each(numbers, func(n int) int { return n + largest })
				top, err := faro.Collect(faro.Top(numbers, 1, itself))
				s.check(err)
				largest = top[0]
			}
			return numbers
		}), []int{7, 8})
	})
}

func TestConnectedComponents(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		const n = 12 // in two chains, of even and of odd nodes
		s.Parts = 2
		rounds, name := 0, func(node int) string { return string(rune('a' + node)) }
		got := records(s, func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			links := faro.FromSlice(job, upTo(n-2, func(i int) faro.Pair[string, int] { return kv(name(i), i+2) }))
			labels := faro.FromSlice(job, upTo(n, func(i int) faro.Pair[string, int] { return kv(name(i), i) }))
			for before := int64(-1); job.Counter("Changes") > before; rounds++ {
				before = job.Counter("Changes")
				offers := each(faro.Join(labels, links), func(r faro.Pair[string, faro.Joined[int, int]]) faro.Pair[string, int] {
					return kv(name(r.Value.Right), r.Value.Left)
				})
				labels = faro.CoGroup(labels, offers, func(_ string, own, offers faro.Values[int], out *faro.Emitter[int]) error {
					label := slices.Collect(own.All())[0]
					least := slices.Min(slices.AppendSeq([]int{label}, offers.All()))
					if out.Emit(least); least < label {
						out.Count("Changes", 1)
					}
					return nil
				})
				s.check(faro.Keep(labels))
			}
			s.equal(job.Counter("Changes"), int64(2*(5+4+3+2+1)))
			return labels
		})
		s.equal(got, upTo(n, func(i int) faro.Pair[string, int] { return kv(name(i), i%2) }))
		s.equal(rounds, n/2)
	})
}

func TestKeepDoesNotChangeTheOutput(t *testing.T) {
	type pairs = faro.Dataset[faro.Pair[string, int]]
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": strings.Join(upTo(30, func(i int) string { return fmt.Sprintln(i*i%11, i) }), "")})
		s.Parts, s.Overwrite, s.DropFolders = 3, true, true
		for name, build := range map[string]func(*faro.Job) pairs{
			"map":    inputPairs,
			"reduce": inputSums,
			"sort":   func(job *faro.Job) pairs { return faro.Sort(inputPairs(job)) },
			"union":  func(job *faro.Job) pairs { return faro.Union(inputSums(job), inputPairs(job)) },
			"folders": func(job *faro.Job) pairs {
				return faro.InFolders(inputSums(job), "odd", func(p faro.Pair[string, int]) string { return fmt.Sprint(p.Value % 2) })
			},
		} {
			s.run(writing(build))
			want := s.read("out")
			s.run(writing(func(job *faro.Job) pairs {
				d := build(job)
				s.check(faro.Keep(d))
				return d
			}))
			s.equal(kv(name, s.read("out")), kv(name, want))
		}
	})
}

func TestCollectedRecordsAreTheCallers(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.equal(records(s, func(job *faro.Job) faro.Dataset[[]int] {
			d := faro.FromSlice(job, [][]int{{1}, {2}})
			first, err := faro.Collect(d)
			s.check(err)
			first[0][0] = 9
			s.check(faro.Keep(each(d, func(v []int) int { v[0] = 8; return 0 })))
			return d
		}), [][]int{{1}, {2}})
	})
}

func TestCollectRefusesWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.Memory = 64 << 20
	large := strings.Repeat("x", 1<<20)
	_ = s.fails(func(job *faro.Job) error {
		_, err := faro.Collect(faro.FromSlice(job, slices.Repeat([]string{large}, 20)))
		return err
	}, "Collect", "16 MiB")
}

// An unstorable panics when it is encoded.
type unstorable int

func (unstorable) MarshalBinary() ([]byte, error) { panic("it was stored") }
func (*unstorable) UnmarshalBinary([]byte) error  { return nil }

func TestADatasetUsedOnceIsNotStored(t *testing.T) {
	s := newSandbox(t)
	s.run(func(job *faro.Job) error {
		passing := each(faro.FromSlice(job, []int{1}), func(n int) unstorable { return unstorable(n) })
		numbers := each(passing, func(u unstorable) int { return int(u) })
		err := faro.Keep(numbers)
		faro.WriteText(numbers, job.Output)
		return err
	})
}

func TestCollectWeighsRecordsAsTheyAreInMemory(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.Memory = 64 << 20
	_ = s.fails(func(job *faro.Job) error {
		_, err := faro.Collect(each(faro.FromSlice(job, make([]int, 20_000)), func(int) (empty [64]string) { return empty }))
		return err
	}, "Collect", "16 MiB")
}

func TestGroupedDataUsedTwiceIsComputedOnce(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a 1\nb 2\na 3\n"})
	s.Output = ""
	type grouped = faro.Grouped[string, int]
	for name, group := range map[string]func(faro.Dataset[faro.Pair[string, int]]) grouped{
		"combined": func(d faro.Dataset[faro.Pair[string, int]]) grouped { return faro.Combine(d, addUp) },
		"sorted":   func(d faro.Dataset[faro.Pair[string, int]]) grouped { return faro.SortValues(d, itself) },
	} {
		var calls atomic.Int64
		s.run(func(job *faro.Job) error {
			g := group(counted(inputPairs(job), &calls))
			for range 2 {
				s.check(faro.Keep(faro.Reduce(g, addUp)))
			}
			return nil
		})
		s.equal(kv(name, calls.Load()), kv(name, int64(3)))
	}
}

func TestKeptRecordsKnowTheirFileAndOffset(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "one\n\nthree four\n", "in/b.gz": gzipped("five\nsix\n")})
		s.equal(records(s, func(job *faro.Job) faro.Dataset[string] {
			lines := faro.Union(inputLines(job), faro.FromSlice(job, []string{"x", "y"}), faro.Top(inputLines(job), 1, itself))
			words := faro.Map(lines, func(line string, out *faro.Emitter[string]) error {
				for word := range strings.FieldsSeq(line) {
					out.Emit(word)
				}
				return nil
			})
			s.check(faro.Keep(faro.Distinct(words)))
			return faro.Map(words, func(word string, out *faro.Emitter[string]) error {
				out.Emit(fmt.Sprint(word, " ", filepath.Base(out.File()), " ", out.Offset()))
				return nil
			})
		}), []string{"one a 0", "three a 5", "four a 5", "five b.gz 0", "six b.gz 5", "x . 0", "y . 1", "three . 0", "four . 0"})
	})
}

func TestAFailedJobIsForgotten(t *testing.T) {
	var table weak.Pointer[[1000]int]
	_ = newSandbox(t).fails(func(job *faro.Job) error {
		numbers, large := faro.FromSlice(job, []int{1}), new([1000]int)
		table = weak.Make(large)
		err := faro.Keep(numbers)
		faro.WriteText(faro.Union(numbers, faro.FromSlice(job, large[:])), job.Output)
		return cmp.Or(err, errors.New("second thoughts"))
	}, "second thoughts")
	if runtime.GC(); table.Value() != nil {
		t.Error("the job's graph is still in memory")
	}
}

// A boxedNumber cannot be stored, because of its interfaces and its func.
type boxedNumber struct {
	value    any
	err      error
	getValue func() int
}

func (b boxedNumber) unbox() int {
	if b.getValue != nil {
		return b.getValue()
	}
	return b.value.(map[string]int)["n"]
}

// runBoxedLoop adds step to some numbers in each of three iterations, and collects them after each.
func runBoxedLoop(box func(int) boxedNumber, nextStep func(step int) int) func(*faro.Job) error {
	return func(job *faro.Job) error {
		numbers, step := each(faro.FromSlice(job, upTo(50, itself)), box), 1
		for range 3 {
			numbers = each(numbers, func(b boxedNumber) boxedNumber { return box(b.unbox() + step) })
			if _, err := faro.Collect(each(numbers, boxedNumber.unbox)); err != nil {
				return err
			}
			step = nextStep(step)
		}
		faro.WriteText(faro.Top(each(numbers, boxedNumber.unbox), 1, itself), job.Output)
		return nil
	}
}

func TestRecomputedDatasetIsVerified(t *testing.T) {
	inMap := func(n int) boxedNumber {
		return boxedNumber{value: map[string]int{"n": n, "other": 0}, err: fmt.Errorf("at %d: %w", n, errRefused)}
	}
	inClosure := func(n int) boxedNumber { return boxedNumber{getValue: func() int { return n }} }
	double := func(step int) int { return 2 * step }
	atBothSizes(t, func(s *sandbox) {
		_ = s.fails(runBoxedLoop(inMap, double), "Map at sandbox_test.go:", "other records", "field value")
		_ = s.fails(runBoxedLoop(inClosure, double), "Map at sandbox_test.go:", "hold a func")
		s.runEverywhere(runBoxedLoop(inMap, itself), func(faro.Report) { s.equal(s.parts(), []string{"52\n"}) })
	})
}

func TestRecomputedDatasetKeepsItsOrder(t *testing.T) {
	_ = newSandbox(t).fails(func(job *faro.Job) error {
		sign := 1
		boxed := each(faro.SortBy(faro.FromSlice(job, upTo(50, itself)), func(n int) int { return sign * n }), func(n int) any { return n })
		unbox := func(n any) int { return n.(int) }
		err := faro.Keep(each(boxed, unbox))
		sign = -1
		faro.WriteText(each(boxed, unbox), job.Output)
		return err
	}, "other records")
}
