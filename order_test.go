package faro_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
)

func TestKeysComeInTheirNaturalOrder(t *testing.T) {
	type key struct {
		name  string
		score int `faro:"desc"`
		ratio float64
		when  time.Time
	}
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	groups := [][]key{
		{{score: 10}},
		{{ratio: -1.5}},
		{{}, {ratio: math.Copysign(0, -1)}},
		{{when: noon.In(time.FixedZone("", 7200))}, {when: noon}},
		{{ratio: math.Inf(1)}},
		{{ratio: math.NaN()}, {ratio: -math.NaN()}},
		{{score: math.MinInt}},
		{{name: "B"}}, {{name: "a", score: -2}}, {{name: "a\x00"}}, {{name: "ab", score: 9}},
	}
	var pairs []faro.Pair[key, int]
	for place, group := range slices.Backward(groups) {
		for _, k := range group {
			pairs = append(pairs, kv(k, place))
		}
	}
	atBothSizes(t, func(s *sandbox) {
		s.Parts = 3
		got := records(s, func(job *faro.Job) faro.Dataset[faro.Pair[key, int]] {
			return faro.Reduce(faro.FromSlice(job, pairs), addUp)
		})
		s.equal(upTo(len(got), func(i int) int { return got[i].Value }), upTo(len(groups), func(i int) int { return i * len(groups[i]) }))
	})
}

func TestValuesComeInUnionOrder(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.write(tree{"in/a": "k 1\nj 0\nk 2\n", "in/b": "k 3\n"})
		got := records(s, func(job *faro.Job) faro.Dataset[faro.Pair[string, []int]] {
			pairs := inputPairs(job)
			negated := each(pairs, func(p faro.Pair[string, int]) faro.Pair[string, int] { return kv(p.Key, -p.Value) })
			all := faro.Union(faro.Reduce(pairs, addUp), negated, faro.Union(pairs, negated))
			return faro.Reduce(faro.Filter(all, func(p faro.Pair[string, int]) bool { return p.Key == "k" }), gatherAll)
		})
		s.equal(got, []faro.Pair[string, []int]{{"k", []int{6, -1, -2, -3, 1, 2, 3, -1, -2, -3}}})
	})
}

func TestSecondarySortIsStable(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		users, when := []string{"", "a", "a\x00", "ab"}, func(id int) int { return id*5%11 - 5 }
		clicks := upTo(120, func(id int) faro.Pair[string, int] { return kv(users[id*id%7%4], id) })
		want := slices.Clone(clicks)
		slices.SortStableFunc(want, func(a, b faro.Pair[string, int]) int {
			return cmp.Or(cmp.Compare(a.Key, b.Key), when(b.Value)-when(a.Value))
		})
		s.Parts = 2
		s.equal(want, records(s, func(job *faro.Job) faro.Dataset[faro.Pair[string, int]] {
			newestFirst := faro.SortValues(faro.FromSlice(job, clicks), func(id int) faro.Descending[int] { return faro.Desc(when(id)) })
			return faro.Reduce(newestFirst, func(_ string, ids faro.Values[int], out *faro.Emitter[int]) error {
				for id := range ids.All() {
					out.Emit(id)
				}
				return nil
			})
		}))
	})
}

func TestSortedPartsAreBalanced(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		const n = 200
		s.Parts, s.Overwrite = 4, true
		for name, key := range map[string]func(int) int{
			"sorted":   itself[int],
			"reversed": func(i int) int { return -i },
			"skewed":   func(i int) int { return max(i*37%n, 180) },
			"equal":    func(int) int { return 7 },
		} {
			numbers := upTo(n, key)
			s.run(writing(func(job *faro.Job) faro.Dataset[int] { return faro.Sort(faro.FromSlice(job, numbers)) }))
			var want []string
			for part := range slices.Chunk(slices.Sorted(slices.Values(numbers)), n/4) {
				want = append(want, strings.Join(upTo(len(part), func(i int) string { return fmt.Sprintln(part[i]) }), ""))
			}
			s.equal(kv(name, s.parts()), kv(name, want))
		}
	})
}

func TestSortKeepsWhatOrderIgnores(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		east := time.Date(2020, 1, 1, 12, 0, 0, 0, time.FixedZone("east", 7200))
		got := records(s, func(job *faro.Job) faro.Dataset[time.Time] {
			return faro.Sort(faro.FromSlice(job, []time.Time{east, east.UTC(), east.Add(-time.Hour)}))
		})
		s.equal(fmt.Sprint(got), "[2020-01-01 11:00:00 +0200 east 2020-01-01 12:00:00 +0200 east 2020-01-01 10:00:00 +0000 UTC]")
	})
}

func TestTop(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		score := func(i int) int { return i * 7 % 5 }
		want := upTo(60, itself)
		slices.SortStableFunc(want, func(a, b int) int { return score(b) - score(a) })
		for _, n := range []int{1, 3, 13, 60, math.MaxInt} {
			got := records(s, func(job *faro.Job) faro.Dataset[int] {
				return faro.Top(faro.FromSlice(job, upTo(60, itself)), n, score)
			})
			s.equal(got, want[:min(n, 60)])
		}
		s.equal(len(records(s, func(job *faro.Job) faro.Dataset[int] { return faro.Top(faro.FromSlice(job, want), 0, score) })), 0)
		_ = s.fails(writing(func(job *faro.Job) faro.Dataset[int] { return faro.Top(faro.FromSlice(job, want), -1, score) }), "negative")
	})
}

func TestDistinctIsPartedByHash(t *testing.T) {
	atBothSizes(t, func(s *sandbox) {
		s.Parts = 2
		numbers := func(job *faro.Job) faro.Dataset[int] {
			return faro.Distinct(faro.FromSlice(job, []int{3, 1, 2, 3, 4, 1}))
		}
		s.equal(records(s, numbers), []int{1, 2, 3, 4})
		s.run(writing(numbers))
		s.equal(s.parts(), []string{"2\n4\n", "1\n3\n"})
	})
}

func TestTopRanksNaNLast(t *testing.T) {
	type score struct {
		Group int
		Value float32
	}
	atBothSizes(t, func(s *sandbox) {
		scores := []float64{math.NaN(), 1, math.Inf(-1), -math.NaN(), 2}
		formatTop := func(top func(faro.Dataset[float64]) faro.Dataset[float64]) string {
			return fmt.Sprint(records(s, func(job *faro.Job) faro.Dataset[float64] { return top(faro.FromSlice(job, scores)) }))
		}
		type numbers = faro.Dataset[float64]
		s.equal(formatTop(func(d numbers) numbers { return faro.Top(d, 1, itself) }), "[2]")
		s.equal(formatTop(func(d numbers) numbers { return faro.Top(d, 4, itself) }), "[2 1 -Inf NaN]")
		s.equal(formatTop(func(d numbers) numbers { return faro.Top(d, 4, faro.Desc) }), "[-Inf 1 2 NaN]")
		s.equal(formatTop(func(d numbers) numbers {
			return faro.Top(d, 2, func(v float64) score { return score{Value: float32(v)} })
		}), "[2 1]")
	})
}
