package faro_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
)

// A dayKey has times among other fields, and ends in a string.
type dayKey struct {
	Days [2]time.Time `faro:"desc"`
	Name string
}

func (k dayKey) String() string {
	return k.Days[0].Format(time.RFC3339) + " " + k.Days[1].Location().String() + " " + k.Name
}

func getKeys[K, V any](d faro.Dataset[faro.Pair[K, V]]) faro.Dataset[K] {
	return each(d, func(p faro.Pair[K, V]) K { return p.Key })
}

func TestTimeKeyHasZoneOfFirstRecord(t *testing.T) {
	type pairs = faro.Dataset[faro.Pair[dayKey, int]]
	zones := []*time.Location{time.FixedZone("JST", 9*3600), time.UTC, time.FixedZone("EST", -5*3600)}
	const keyCount = 20
	// Key i first appears at midnight in zone i%3, and then as the same instant in the other zones.
	var input []faro.Pair[dayKey, int]
	var expected []string
	for repeat := range 40 {
		for i := range keyCount {
			day := time.Date(2024, 5, 1+i, 0, 0, 0, 0, zones[i%3]).In(zones[(i+repeat)%3])
			key := dayKey{[2]time.Time{day, day}, "a\x00b"}
			if input = append(input, kv(key, repeat)); repeat == 0 {
				expected = slices.Insert(expected, 0, key.String())
			}
		}
	}
	sumCheckingKey := func(key dayKey, values faro.Values[int], out *faro.Emitter[int]) error {
		if key.Days[0].Location() == time.UTC && key.Name == "local" {
			return fmt.Errorf("key %v is in UTC", key)
		}
		return addUp(key, values, out)
	}
	operators := map[string]func(pairs) faro.Dataset[dayKey]{
		"Reduce":     func(d pairs) faro.Dataset[dayKey] { return getKeys(faro.Reduce(d, addUp)) },
		"Combine":    func(d pairs) faro.Dataset[dayKey] { return getKeys(faro.Reduce(faro.Combine(d, addUp), addUp)) },
		"SortValues": func(d pairs) faro.Dataset[dayKey] { return getKeys(faro.Reduce(faro.SortValues(d, itself), addUp)) },
		"Sum":        func(d pairs) faro.Dataset[dayKey] { return getKeys(agg.Sum(d)) },
		"Distinct":   func(d pairs) faro.Dataset[dayKey] { return faro.Distinct(getKeys(d)) },
		"Join": func(d pairs) faro.Dataset[dayKey] {
			last := faro.Filter(d, func(p faro.Pair[dayKey, int]) bool { return p.Value == 1 })
			return getKeys(faro.Join(agg.Sum(d), last))
		},
	}
	atBothSizes(t, func(s *sandbox) {
		for _, s.VerifyCombiner = range []bool{false, true} {
			for name, operator := range operators {
				s.Parts = 3
				s.equal(kv(name, records(s, func(job *faro.Job) faro.Dataset[string] {
					return each(operator(faro.FromSlice(job, input)), dayKey.String)
				})), kv(name, expected))
			}
			s.Parts = 1
			s.equal(len(records(s, func(job *faro.Job) pairs {
				local := faro.FromSlice(job, upTo(200, func(int) faro.Pair[dayKey, int] { return kv(dayKey{input[0].Key.Days, "local"}, 1) }))
				return faro.Reduce(faro.Combine(local, sumCheckingKey), sumCheckingKey)
			})), 1)
		}
	})
}

func TestLocalMidnightKeyPrintsItsOwnDay(t *testing.T) {
	s := newSandbox(t)
	midnight := time.Date(2024, 5, 1, 0, 0, 0, 0, time.FixedZone("", 2*3600))
	runBothWays(t, faro.Config{Parts: 2}, writing(func(job *faro.Job) faro.Dataset[faro.Pair[time.Time, int64]] {
		return agg.Count(faro.FromSlice(job, upTo(900, func(i int) faro.Pair[time.Time, int] {
			return kv(midnight.AddDate(0, 0, i%7).In(time.FixedZone("", i*60)), i)
		})))
	})).mustAgree(t)
	s.run(writing(func(job *faro.Job) faro.Dataset[faro.Pair[time.Time, int64]] {
		return agg.Count(faro.FromSlice(job, []faro.Pair[time.Time, int]{kv(midnight, 1), kv(midnight.UTC(), 1)}))
	}))
	s.equal(s.parts(), []string{"2024-05-01T00:00:00+02:00\t2\n"})
}
