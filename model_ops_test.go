package faro_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro"
)

type (
	textPair = faro.Pair[string, string]
	pairsOut = *faro.PairEmitter[string, string]
	textOut  = *faro.Emitter[string]
)

// A twin is a dataset, and the rows that it should hold.
type twin struct {
	data faro.Dataset[textPair]
	rows []modelRow
}

type modelJob struct {
	t      testing.TB
	r      *rand.Rand
	job    *faro.Job
	parts  int
	twins  []twin
	routed []twin // which must be written
}

// build makes a random graph, and returns the rows of each output.
func (m *modelJob) build(inputs []modelInput) map[string][]modelRow {
	for _, in := range inputs {
		rows := slices.Clone(in.rows)
		for i := range rows {
			if m.parts == 1 {
				rows[i].part = 0
			}
		}
		m.twins = append(m.twins, twin{faro.Map(faro.Lines(m.job, []string{in.dir}, faro.Encoding("utf-8")), func(line string, out pairsOut) error {
			key, value, _ := strings.Cut(line, " =")
			out.Emit(key, value)
			return nil
		}), rows})
	}
	ops := []func(twin) twin{
		m.rekey, m.filter, m.union, m.reduce, m.combineText, m.combineFlat, m.combineMany, m.foldSlices, m.foldSum,
		m.sortValues, m.sort, m.sortBy, m.top, m.distinct, m.join, m.leftJoin, m.fullJoin, m.antiJoin, m.collect, m.partition, m.inFolders,
	}
	for range 1 + m.r.IntN(5) {
		from := m.twins[len(m.twins)-1]
		if m.r.IntN(4) == 0 {
			from = m.other()
		}
		if next := pick(m.r, ops...)(from); len(next.rows) < 2000 {
			m.twins = append(m.twins, next)
		}
	}
	outputs := map[string][]modelRow{}
	for i, d := range append([]twin{m.twins[len(m.twins)-1], m.other()}[:1+m.r.IntN(2)], m.routed...) {
		name := fmt.Sprint("o", i)
		faro.WriteText(d.data, m.job.Output+"/"+name)
		outputs[name] = d.rows
	}
	return outputs
}

func (m *modelJob) other() twin { return pick(m.r, m.twins...) }

// hadoopPart is Hadoop's HashPartitioner on Text.
func (m *modelJob) hadoopPart(key string) int {
	hash := int32(1)
	for _, b := range []byte(key) {
		hash = 31*hash + int32(int8(b))
	}
	return int(hash&0x7fffffff) % m.parts
}

func valuesAt(rows []modelRow, key string) (values []string) {
	for _, r := range rows {
		if r.key == key {
			values = append(values, r.value)
		}
	}
	return values
}

// cogrouped is the model of every reduce.
func (m *modelJob) cogrouped(left, right []modelRow, f func(left, right []string) []string) (rows []modelRow) {
	var keys []string
	for _, r := range slices.Concat(left, right) {
		keys = append(keys, r.key)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		for _, v := range f(valuesAt(left, key), valuesAt(right, key)) {
			rows = append(rows, modelRow{key: key, value: v, part: m.hadoopPart(key)})
		}
	}
	return rows
}

func (m *modelJob) grouped(rows []modelRow, f func([]string) string) []modelRow {
	return m.cogrouped(rows, nil, func(values, _ []string) []string { return []string{f(values)} })
}

// ranked is the model of every sort.
func (m *modelJob) ranked(rows []modelRow, limit int, compare func(a, b modelRow) int) []modelRow {
	rows = slices.SortedStableFunc(slices.Values(rows), compare)
	rows = rows[:min(limit, len(rows))]
	for i := range rows {
		rows[i].folder, rows[i].part = "", i*m.parts/len(rows)
	}
	return rows
}

func mapValues[A, B any](d faro.Dataset[faro.Pair[string, A]], f func(A) B) faro.Dataset[faro.Pair[string, B]] {
	return faro.Map(d, func(p faro.Pair[string, A], out *faro.PairEmitter[string, B]) error {
		out.Emit(p.Key, f(p.Value))
		return nil
	})
}

func digestAll(values []string) string { return digest(values...) }

func emitDigest(_ string, values faro.Values[string], out textOut) error {
	out.Emit(digest(slices.Collect(values.All())...))
	return nil
}

func (m *modelJob) rekey(d twin) twin {
	keys := func(key, value string) []string {
		return []string{value[:1], key + "+", key[:len(key)/2]}[:int(value[0])%4]
	}
	var rows []modelRow
	for _, r := range d.rows {
		for _, r.key = range keys(r.key, r.value) {
			rows = append(rows, r)
		}
	}
	return twin{faro.Map(d.data, func(p textPair, out pairsOut) error {
		for _, key := range keys(p.Key, p.Value) {
			out.Emit(key, p.Value)
		}
		return nil
	}), rows}
}

func (m *modelJob) filter(d twin) twin {
	return twin{
		faro.Filter(d.data, func(p textPair) bool { return p.Value < "6" }),
		slices.DeleteFunc(slices.Clone(d.rows), func(r modelRow) bool { return r.value >= "6" }),
	}
}

func (m *modelJob) union(d twin) twin {
	other := m.other()
	return twin{faro.Union(d.data, other.data), slices.Concat(d.rows, other.rows)}
}

// reduce leaves one pass early, and makes another inside it.
func (m *modelJob) reduce(d twin) twin {
	return twin{faro.Reduce(d.data, func(_ string, values faro.Values[string], out textOut) error {
		n := 0
		for v := range values.Reused() {
			if n++; n > 2 {
				break
			}
			out.Emit(digest(slices.AppendSeq([]string{*v}, values.All())...))
		}
		return nil
	}), m.cogrouped(d.rows, nil, func(values, _ []string) (results []string) {
		for _, v := range values[:min(2, len(values))] {
			results = append(results, digest(append([]string{v}, values...)...))
		}
		return results
	})}
}

func (m *modelJob) combineText(d twin) twin {
	concat := func(_ string, values faro.Values[string], out textOut) error {
		out.Emit(strings.Join(slices.Collect(values.All()), ","))
		return nil
	}
	return twin{faro.Reduce(faro.Combine(d.data, concat), emitDigest), m.grouped(d.rows, digestAll)}
}

// An affine is x*times+plus. Composing them is associative, and not commutative.
type affine struct{ times, plus uint32 }

func affineOf(s string) affine        { return affine{2*uint32(s[0]) + 1, uint32(s[len(s)-1])} }
func (a affine) then(b affine) affine { return affine{a.times * b.times, a.plus*b.times + b.plus} }
func (a affine) text() string         { return fmt.Sprint(a.times ^ a.plus) }

func (m *modelJob) combineFlat(d twin) twin {
	compose := func(_ string, values faro.Values[affine], out *faro.Emitter[affine]) error {
		all := affine{times: 1}
		for v := range values.All() {
			all = all.then(v)
		}
		out.Emit(all)
		return nil
	}
	composed := faro.Reduce(faro.Combine(mapValues(d.data, affineOf), compose), compose)
	return twin{mapValues(composed, affine.text), m.grouped(d.rows, func(values []string) string {
		all := affine{times: 1}
		for _, v := range values {
			all = all.then(affineOf(v))
		}
		return all.text()
	})}
}

// combineMany has a combiner that emits none, one or several flat values.
func (m *modelJob) combineMany(d twin) twin {
	firstOdd := func(values []byte) []byte {
		values = slices.DeleteFunc(values, func(b byte) bool { return b%2 == 0 })
		return values[:min(3, len(values))]
	}
	choose := func(_ string, values faro.Values[byte], out *faro.Emitter[byte]) error {
		for _, v := range firstOdd(slices.Collect(values.All())) {
			out.Emit(v)
		}
		return nil
	}
	chosen := faro.Reduce(faro.Combine(mapValues(d.data, func(s string) byte { return s[0] }), choose), choose)
	return twin{mapValues(chosen, func(b byte) string { return string(rune(b)) }), m.cogrouped(d.rows, nil, func(values, _ []string) []string {
		var initials []byte
		for _, v := range values {
			initials = append(initials, v[0])
		}
		return strings.Split(string(firstOdd(initials)), "")
	})}
}

// foldSlices emits one buffer over and over, and keeps what it is given.
func (m *modelJob) foldSlices(d twin) twin {
	buffers := faro.MapWith(d.data, func(*faro.Task) (func(textPair, *faro.PairEmitter[string, []byte]) error, error) {
		var buf []byte
		return func(p textPair, out *faro.PairEmitter[string, []byte]) error {
			buf = append(buf[:0], p.Value...)
			out.Emit(p.Key, buf)
			return nil
		}, nil
	})
	return twin{faro.Fold(buffers, faro.Aggregator[[]byte, [][]byte, string]{
		Add:   func(acc *[][]byte, v []byte) error { *acc = append(*acc, v); return nil },
		Merge: func(acc, later *[][]byte) error { *acc = append(*acc, *later...); return nil },
		Result: func(acc *[][]byte) (string, error) {
			var values []string
			for _, v := range *acc {
				values = append(values, string(v))
			}
			return digest(values...), nil
		},
	}), m.grouped(d.rows, digestAll)}
}

func (m *modelJob) foldSum(d twin) twin {
	return twin{faro.Fold(d.data, faro.Aggregator[string, int, string]{
		Add:         func(acc *int, v string) error { *acc += len(v); return nil },
		Merge:       func(acc, later *int) error { *acc += *later; return nil },
		Result:      func(acc *int) (string, error) { return fmt.Sprint(*acc), nil },
		Commutative: true,
	}), m.grouped(d.rows, func(values []string) string { return fmt.Sprint(len(strings.Join(values, ""))) })}
}

func (m *modelJob) sortValues(d twin) twin {
	sorted := faro.SortValues(d.data, func(v string) faro.Descending[string] { return faro.Desc(v[:1]) })
	return twin{faro.Reduce(sorted, emitDigest), m.grouped(d.rows, func(values []string) string {
		slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(b[:1], a[:1]) })
		return digest(values...)
	})}
}

func compareRows(a, b modelRow) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.value, b.value))
}

func (m *modelJob) sort(d twin) twin {
	return twin{faro.Sort(d.data), m.ranked(d.rows, len(d.rows), compareRows)}
}

func (m *modelJob) sortBy(d twin) twin {
	return twin{
		faro.SortBy(d.data, func(p textPair) int { return -len(p.Key) }),
		m.ranked(d.rows, len(d.rows), func(a, b modelRow) int { return len(b.key) - len(a.key) }),
	}
}

func (m *modelJob) top(d twin) twin {
	n := pick(m.r, 0, 1, 5, 50)
	return twin{
		faro.Top(d.data, n, func(p textPair) string { return p.Value[:1] }),
		m.ranked(d.rows, n, func(a, b modelRow) int { return cmp.Compare(b.value[:1], a.value[:1]) }),
	}
}

func (m *modelJob) distinct(d twin) twin {
	keys := faro.Distinct(faro.Map(d.data, func(p textPair, out textOut) error {
		out.Emit(p.Key)
		return nil
	}))
	return twin{faro.Map(keys, func(key string, out pairsOut) error {
		out.Emit(key, "1")
		return nil
	}), m.grouped(d.rows, func([]string) string { return "1" })}
}

// joined is the model of the joins. An absent side shows as "-".
func (m *modelJob) joined(left, right twin, keepLeft, keepRight bool) []modelRow {
	return m.cogrouped(left.rows, right.rows, func(as, bs []string) (rows []string) {
		if len(bs) == 0 && keepLeft {
			bs = []string{"-"}
		} else if len(as) == 0 && keepRight {
			as = []string{"-"}
		}
		for _, a := range as {
			for _, b := range bs {
				rows = append(rows, digest(a, b))
			}
		}
		return rows
	})
}

func orDash(s *string) string { return *cmp.Or(s, new("-")) }

func (m *modelJob) join(d twin) twin {
	right := m.other()
	row := func(j faro.Joined[string, string]) string { return digest(j.Left, j.Right) }
	return twin{mapValues(faro.Join(d.data, right.data), row), m.joined(d, right, false, false)}
}

func (m *modelJob) leftJoin(d twin) twin {
	right := m.other()
	row := func(j faro.Joined[string, *string]) string { return digest(j.Left, orDash(j.Right)) }
	return twin{mapValues(faro.LeftJoin(d.data, right.data), row), m.joined(d, right, true, false)}
}

func (m *modelJob) fullJoin(d twin) twin {
	right := m.other()
	row := func(j faro.Joined[*string, *string]) string { return digest(orDash(j.Left), orDash(j.Right)) }
	return twin{mapValues(faro.FullJoin(d.data, right.data), row), m.joined(d, right, true, true)}
}

func (m *modelJob) antiJoin(d twin) twin {
	right := m.other()
	return twin{faro.AntiJoin(d.data, right.data), m.cogrouped(d.rows, right.rows, func(as, bs []string) []string {
		if len(bs) > 0 {
			return nil
		}
		return as
	})}
}

func (m *modelJob) collect(d twin) twin {
	got, err := faro.Collect(d.data)
	if err != nil || !slices.EqualFunc(got, d.rows, func(p textPair, r modelRow) bool { return p.Key == r.key && p.Value == r.value }) {
		m.t.Errorf("Collect = %q, %v\nwant %#v", got, err, d.rows)
	}
	return d
}

func (m *modelJob) partition(d twin) twin {
	part := func(key string, parts int) int { return len(key) % parts }
	rows := slices.Clone(d.rows)
	for i, r := range rows {
		rows[i].part = part(r.key, m.parts)
	}
	return m.route(twin{faro.Partition(d.data, part), rows})
}

func (m *modelJob) inFolders(d twin) twin {
	rows := slices.Clone(d.rows)
	for i, r := range rows {
		rows[i].folder += fmt.Sprint("/n=", len(r.value))
	}
	return m.route(twin{faro.InFolders(d.data, "n", func(p textPair) string { return fmt.Sprint(len(p.Value)) }), rows})
}

func (m *modelJob) route(d twin) twin {
	m.routed = append(m.routed, d)
	return d
}
