package faro_test

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// A crate has storage at every depth.
type crate struct {
	id    int
	bytes []byte
	rows  [][]int
	index map[string][]byte
	next  *crate
}

type (
	crates    = faro.Values[crate]
	crateOut  = *faro.Emitter[crate]
	cratePair = faro.Pair[string, crate]
)

// fill makes p the crate with the given id, in the storage that it has.
func (p *crate) fill(id int) {
	if p.next == nil {
		*p = crate{rows: [][]int{{0}, {0, 0}}, index: map[string][]byte{}, next: &crate{}}
	}
	p.id, p.bytes = id, strconv.AppendInt(p.bytes[:0], int64(id), 10)
	p.rows[0][0], p.rows[1][1] = id, -id
	p.index["id"] = append(p.index["id"][:0], p.bytes...)
	p.next.bytes = append(p.next.bytes[:0], p.bytes...)
}

func crateOf(id int) (p crate) { p.fill(id); return p }

// emitCrates emits crates 0 to n-1 under two keys, from one that it overwrites.
func emitCrates(job *faro.Job, n int) faro.Dataset[cratePair] {
	const atOnce = 10
	return faro.Map(faro.FromSlice(job, make([]string, n/atOnce)), func(_ string, out *faro.PairEmitter[string, crate]) error {
		var p crate
		for i := range atOnce {
			id := int(out.Offset())*atOnce + i
			p.fill(id)
			out.Emit(strconv.Itoa(id/(n/2)), p)
		}
		p.fill(-1)
		return nil
	})
}

// keepAll emits the values only once it has seen them all, and then spoils them.
func keepAll(_ string, values crates, out crateOut) error {
	for _, p := range slices.Collect(values.All()) {
		out.Emit(p)
		p.fill(-1)
	}
	return nil
}

func TestWhatIsKeptStaysRight(t *testing.T) {
	const n = 600
	type pairs = faro.Dataset[cratePair]
	for name, steps := range map[string]func(pairs) pairs{
		"reducer":  func(d pairs) pairs { return faro.Reduce(d, keepAll) },
		"combiner": func(d pairs) pairs { return faro.Reduce(faro.Combine(d, keepAll), keepAll) },
		"mapper": func(d pairs) pairs {
			return faro.Reduce(faro.MapWith(d, func(*faro.Task) (func(cratePair, *faro.PairEmitter[string, crate]) error, error) {
				last := crateOf(0)
				return func(p cratePair, out *faro.PairEmitter[string, crate]) error {
					if !reflect.DeepEqual(last, crateOf(last.id)) {
						return fmt.Errorf("the previous record has become %+v", last)
					}
					last = p.Value
					out.Emit(p.Key, p.Value)
					return nil
				}, nil
			}), keepAll)
		},
		"second pass": func(d pairs) pairs {
			return faro.Reduce(d, func(key string, values crates, out crateOut) error {
				for p := range values.All() {
					p.fill(-1)
				}
				for p := range values.Reused() {
					p.fill(-1)
				}
				return keepAll(key, values, out)
			})
		},
		"reused and cloned": func(d pairs) pairs {
			return faro.Reduce(d, func(_ string, values crates, out crateOut) error {
				var kept []*crate
				for p := range values.Reused() {
					kept = append(kept, faro.Clone(p))
				}
				for _, p := range kept {
					out.Emit(*p)
				}
				return nil
			})
		},
		"reused and emitted": func(d pairs) pairs {
			pass := func(_ string, values crates, out crateOut) error {
				for p := range values.Reused() {
					out.Emit(*p)
				}
				return nil
			}
			return faro.Reduce(faro.Combine(d, pass), pass)
		},
	} {
		for _, tuning := range []engine.Tuning{{}, {SplitSize: 7, BlockSize: 256, TaskMemory: 1, FanIn: 3}} {
			var got []cratePair
			report, err := faro.Run(engine.WithTuning(t.Context(), tuning), faro.Config{TempDir: t.TempDir()}, func(job *faro.Job) (err error) {
				got, err = faro.Collect(steps(emitCrates(job, n)))
				return err
			})
			if spilled := report.Totals.Spills > 0; err != nil || len(got) != n || spilled != (tuning.TaskMemory > 0) {
				t.Fatalf("%s, %+v: %d records, %d spills, %v", name, tuning, len(got), report.Totals.Spills, err)
			}
			for id, p := range got {
				if !reflect.DeepEqual(p.Value, crateOf(id)) {
					t.Fatalf("%s, %+v: crate %d has become %+v", name, tuning, id, p.Value)
				}
			}
		}
	}
}

// withCrates calls f in a reducer, with n crates that hold slices alone.
func withCrates(tb testing.TB, n int, f func(crates)) {
	_, err := faro.Run(tb.Context(), faro.Config{Threads: 1}, func(job *faro.Job) error {
		slim := faro.Map(emitCrates(job, 2*n), func(p cratePair, out *faro.PairEmitter[string, crate]) error {
			if p.Key == "0" {
				out.Emit(p.Key, crate{id: p.Value.id, bytes: p.Value.bytes, rows: p.Value.rows})
			}
			return nil
		})
		return faro.Keep(faro.Reduce(slim, func(_ string, values crates, _ crateOut) error { f(values); return nil }))
	})
	if err != nil {
		tb.Fatal(err)
	}
}

func TestReusedRefillsOneObject(t *testing.T) {
	withCrates(t, 500, func(values crates) {
		objects, storage := map[*crate]bool{}, map[*int]bool{}
		for p := range values.Reused() {
			objects[p], storage[&p.rows[1][0]] = true, true //faro:ignore only the addresses are of interest
		}
		allocations := testing.AllocsPerRun(3, func() {
			for range values.Reused() {
			}
		})
		if len(objects) != 1 || len(storage) != 1 || allocations > 0 {
			t.Errorf("%d objects, %d slices, %v allocations", len(objects), len(storage), allocations)
		}
	})
}

// BenchmarkValues reads values that hold four slices. An op is a pass over 1,000 of them.
func BenchmarkValues(b *testing.B) {
	const n = 1000
	for _, way := range []struct {
		name string
		pass func(crates) int
	}{
		{"owned", func(values crates) (sum int) {
			for p := range values.All() {
				sum += p.rows[0][0]
			}
			return sum
		}},
		{"reused", func(values crates) (sum int) {
			for p := range values.Reused() {
				sum += p.rows[0][0]
			}
			return sum
		}},
		{"cloned", func(values crates) (sum int) {
			for p := range values.Reused() {
				sum += faro.Clone(*p).rows[0][0]
			}
			return sum
		}},
	} {
		b.Run(way.name, func(b *testing.B) {
			withCrates(b, n, func(values crates) {
				b.ReportAllocs()
				for b.Loop() {
					way.pass(values)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/value")
			})
		})
	}
}
