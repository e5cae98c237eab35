package faro_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/engine"
)

func TestJoins(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		type side = faro.Dataset[faro.Pair[string, string]]
		sides := func(job *faro.Job) (side, side) {
			return faro.FromSlice(job, []faro.Pair[string, string]{{"2", "zo"}, {"1", "lone"}, {"2", "al"}, {"1", "lorn"}}),
				faro.FromSlice(job, []faro.Pair[string, string]{{"3", "stray"}, {"2", "pear"}, {"2", "fig"}})
		}
		const (
			left  = "1\tlone\t\n1\tlorn\t\n"
			both  = "2\tzo\tpear\n2\tzo\tfig\n2\tal\tpear\n2\tal\tfig\n"
			right = "3\t\tstray\n"
		)
		s.Overwrite = true
		for want, write := range map[string]func(job *faro.Job){
			both:                 func(job *faro.Job) { faro.WriteText(faro.Join(sides(job)), job.Output) },
			left + both:          func(job *faro.Job) { faro.WriteText(faro.LeftJoin(sides(job)), job.Output) },
			left + both + right:  func(job *faro.Job) { faro.WriteText(faro.FullJoin(sides(job)), job.Output) },
			"1\tlone\n1\tlorn\n": func(job *faro.Job) { faro.WriteText(faro.AntiJoin(sides(job)), job.Output) },
		} {
			report := s.run(func(job *faro.Job) error { write(job); return nil })
			s.equal(s.parts(), []string{want})
			s.equal(report.Counters, map[string]int64{faro.UnmatchedLeft: 2, faro.UnmatchedRight: 1})
		}
	})
}

func TestJoinedRowsShareNothing(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		type row = faro.Pair[[]byte, faro.Joined[*[]int, *[]int]]
		got := records(s, func(job *faro.Job) faro.Dataset[string] {
			side := faro.FromSlice(job, []faro.Pair[[]byte, []int]{{[]byte("k"), []int{1}}, {[]byte("k"), []int{2}}})
			return each(faro.FullJoin(side, side), func(r row) string {
				left, right := *r.Value.Left, *r.Value.Right
				text := fmt.Sprintf("%s %v %v", r.Key, left, right)
				r.Key[0], left[0], right[0], *r.Value.Left = 'x', 9, 9, nil
				return text
			})
		})
		s.equal(got, []string{"k [1] [1]", "k [1] [2]", "k [2] [1]", "k [2] [2]"})
	})
}

func TestAHotKeyOnBothSides(t *testing.T) {
	t.Parallel()
	const n, taskMemory = 150, 32 << 10
	s := newSandbox(t)
	s.tune(engine.Tuning{TaskMemory: taskMemory, BlockSize: 4 << 10})
	padded := func(i int) string { return fmt.Sprintf("%-*d", 5*taskMemory/n, i) }
	got := records(s, func(job *faro.Job) faro.Dataset[string] {
		side := faro.FromSlice(job, upTo(n, func(i int) faro.Pair[string, string] { return kv("hot", padded(i)) }))
		return each(faro.Join(side, side), func(r faro.Pair[string, faro.Joined[string, string]]) string {
			return r.Value.Left[:4] + r.Value.Right[:4]
		})
	})
	if !slices.Equal(got, upTo(n*n, func(i int) string { return fmt.Sprintf("%-4d%-4d", i/n, i%n) })) {
		t.Errorf("got %d rows, want %d in left and then right order", len(got), n*n)
	}
}

func TestValuesCanBeReadInAnyPattern(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		const n = 30
		got := records(s, func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			side := faro.FromSlice(job, upTo(3*n, func(i int) faro.Pair[string, int] { return kv(fmt.Sprint(i%3), i/3) }))
			return faro.CoGroup(side, side, func(key string, left, right faro.Values[int], out *faro.Emitter[int]) error {
				if key == "0" {
					return nil
				}
				below := 0
				for a := range left.All() {
					for b := range left.Reused() {
						if *b == a {
							break
						}
						below++
					}
				}
				for range right.All() {
					break
				}
				out.Emit(below + len(slices.Collect(right.All())))
				return nil
			})
		})
		s.equal(got, []faro.Pair[string, int]{{"1", n*(n-1)/2 + n}, {"2", n*(n-1)/2 + n}})
	})
}
