package faro_test

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
)

// A parcel has every kind of part that two holders could share by mistake.
type parcel struct {
	bytes  []byte
	nested [][]int
	byName map[string]*int
}

func newParcel(n int) parcel {
	return parcel{[]byte{byte(n)}, [][]int{{n}}, map[string]*int{"n": &n}}
}

func (p parcel) set(n int) { p.bytes[0], p.nested[0][0], *p.byName["n"] = byte(n), n, n }

// spoil returns what p held.
func (p parcel) spoil() string {
	defer p.set(99)
	return fmt.Sprint(p.bytes[0], p.nested[0][0], *p.byName["n"])
}

// refilled emits 0 to n-1 under one key, all in the same parcel and key buffer.
func refilled(job *faro.Job, n int) faro.Dataset[faro.Pair[[]byte, parcel]] {
	return faro.Map(faro.FromSlice(job, []int{n}), func(n int, out *faro.PairEmitter[[]byte, parcel]) error {
		key, p := []byte{0}, newParcel(0)
		for i := range n {
			key[0] = 'k'
			p.set(i)
			out.Emit(key, p)
			key[0] = 'x'
			p.spoil()
		}
		return nil
	})
}

// holdAndSpoil holds all of a key's values before it emits any, and then spoils them.
func holdAndSpoil(key []byte, values faro.Values[parcel], out *faro.Emitter[parcel]) error {
	key[0] = 'x'
	for _, p := range slices.Collect(values.All()) {
		out.Emit(p)
		p.spoil()
	}
	return nil
}

func TestRecordsAreOwnedAtEveryStep(t *testing.T) {
	type pair = faro.Pair[[]byte, parcel]
	type pairs = faro.Dataset[pair]
	atBothSizes(t, func(s *sandbox) {
		const n = 40
		want := upTo(n, func(i int) string { return fmt.Sprint("k ", i, i, i) })
		for name, step := range map[string]func(pairs) pairs{
			"map":     itself[pairs],
			"filter":  func(d pairs) pairs { return faro.Filter(d, func(pair) bool { return true }) },
			"reduce":  func(d pairs) pairs { return faro.Reduce(d, holdAndSpoil) },
			"combine": func(d pairs) pairs { return faro.Reduce(faro.Combine(d, holdAndSpoil), holdAndSpoil) },
			"sort":    func(d pairs) pairs { return faro.SortBy(d, func(p pair) []byte { return p.Value.bytes }) },
			"sort values": func(d pairs) pairs {
				return faro.Reduce(faro.SortValues(d, func(p parcel) []byte { return p.bytes }), holdAndSpoil)
			},
			"keep": func(d pairs) pairs { s.check(faro.Keep(d)); return d },
		} {
			got := records(s, func(job *faro.Job) faro.Dataset[string] {
				d := step(refilled(job, n))
				spoil := func(p pair) string {
					defer clear(p.Key)
					return string(p.Key) + " " + p.Value.spoil()
				}
				return faro.Union(each(d, spoil), each(d, spoil))
			})
			s.equal(kv(name, got), kv(name, slices.Concat(want, want)))
		}
	})
}

func TestASliceIsNotChangedByItsReaders(t *testing.T) {
	s := newSandbox(t)
	parcels := []parcel{newParcel(1)}
	s.equal(records(s, func(job *faro.Job) faro.Dataset[string] { return each(faro.FromSlice(job, parcels), parcel.spoil) }), []string{"1 1 1"})
	s.equal(parcels, []parcel{newParcel(1)})
}

func TestStringsOutliveTheJob(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		want := upTo(100, func(i int) string { return fmt.Sprintf("%03d", i) })
		var text string
		for _, key := range want {
			text += key + " 1\n" + key + " 2\n"
		}
		s.write(tree{"in/a": text})
		var mu sync.Mutex
		var kept []string
		keeping := func(key string, values faro.Values[int], out *faro.Emitter[int]) error {
			mu.Lock()
			defer mu.Unlock()
			kept = append(kept, key)
			return addUp(key, values, out)
		}
		s.run(writing(func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			return faro.Reduce(faro.Combine(inputPairs(job), keeping), keeping)
		}))
		s.equal(slices.Compact(slices.Sorted(slices.Values(kept))), want)
	})
}

// callAtDepth calls f below frameCount stack frames.
//
//go:noinline
func callAtDepth(frameCount int, f func()) {
	if frameCount == 0 {
		f()
		return
	}
	callAtDepth(frameCount-1, f)
}

// At some depth a goroutine's stack grows, and so moves, inside Clone. The original must stay
// on that stack, so the clone does not leave the function either. Other goroutines reuse the old stack.
func TestCloneSurvivesStackGrowth(t *testing.T) {
	type node struct {
		Next    *node
		Payload any
		Numbers []int
	}
	var group sync.WaitGroup
	for depth := range 3000 {
		group.Go(func() {
			callAtDepth(depth, func() {
				clone := faro.Clone(node{Payload: largePayload, Numbers: []int{depth, depth}, Next: &node{Numbers: []int{depth}}})
				if clone.Numbers[1] != depth || len(clone.Next.Numbers) != 1 || clone.Next.Numbers[0] != depth {
					t.Errorf("at depth %d the clone differs from the original", depth)
				}
			})
		})
	}
	group.Wait()
}

var largePayload = map[string][]string{"a": make([]string, 2000)}

func TestFromSliceCopiesRecords(t *testing.T) {
	s := newSandbox(t)
	s.equal(records(s, func(job *faro.Job) faro.Dataset[string] {
		buffer := []parcel{newParcel(0)}
		var datasets []faro.Dataset[parcel]
		for i := range 3 {
			buffer[0].set(i)
			datasets = append(datasets, faro.FromSlice(job, buffer))
		}
		clear(buffer)
		return each(faro.Union(datasets[0], datasets[1:]...), parcel.spoil)
	}), []string{"0 0 0", "1 1 1", "2 2 2"})
}

func TestSeveralCopiesParts(t *testing.T) {
	s := newSandbox(t)
	s.equal(records(s, func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
		setResult := func(result *int, n int) { *result = n }
		parts := []agg.Part[int, int]{agg.Into(agg.MinOf(itself[int]), setResult)}
		minimums := agg.Several(faro.FromSlice(job, []faro.Pair[string, int]{kv("k", 1), kv("k", 2)}), parts...)
		parts[0] = agg.Into(agg.MaxOf(itself[int]), setResult)
		return minimums
	}), []faro.Pair[string, int]{kv("k", 1)})
}

func TestRunCopiesConfigInputs(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"in/a": "a\n"})
	s.run(func(job *faro.Job) error {
		s.Inputs[0] = s.path("other")
		faro.WriteText(inputLines(job), job.Output)
		faro.WriteText(inputLines(job), s.path("other"))
		return nil
	})
	s.equal(s.read("other")["part-m-00000"], "a\n")
}

type statusError struct{ Code int }

func (e *statusError) Error() string { return fmt.Sprint("status ", e.Code) }

func TestErrorsKeepIdentityBetweenSteps(t *testing.T) {
	type result struct {
		Err     error
		Details map[string]any
	}
	s := newSandbox(t)
	for _, sentinel := range []error{&statusError{404}, fmt.Errorf("lookup: %w", io.EOF), &url.Error{Op: "Get", Err: io.EOF}} {
		s.equal(records(s, func(job *faro.Job) faro.Dataset[[3]bool] {
			results := each(faro.FromSlice(job, []error{sentinel}), func(err error) result {
				return result{fmt.Errorf("wrapped: %w", err), map[string]any{"cause": err}}
			})
			return each(results, func(r result) [3]bool {
				return [3]bool{errors.Is(r.Err, sentinel), errors.Is(faro.Clone(r).Err, sentinel), r.Details["cause"] == any(sentinel)}
			})
		}), [][3]bool{{true, true, true}})
	}
}

// Values.Reused overwrites its object, so a pointer of a concrete type is data even if it has an Error method.
func TestCloneCopiesConcreteErrorType(t *testing.T) {
	original := &statusError{404}
	clone := faro.Clone(original)
	if original.Code = 500; clone.Code != 404 {
		t.Errorf("the clone has code %d, expected 404", clone.Code)
	}
}
