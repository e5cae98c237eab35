package jobs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro"
)

// Nothing in this file is reported.

func copies(values records, out *faro.Emitter[record], ch chan point) {
	var (
		all    []*record
		names  []string
		points []point
		data   []byte
		chunks [][]byte
		when   time.Time
		fixed  [4]byte
		later  []func()
	)
	sizes := map[string]int{}
	for r := range values.Reused() {
		all = append(all, faro.Clone(r), &record{name: r.name})
		names = append(names, r.name, string(r.data), fmt.Sprint(r))
		names = append(names, slices.Sorted(maps.Keys(r.index))...)
		points = append(points, r.point, *r.next)
		data = append(data, r.data...)
		data = append(data, r.data[0])
		copy(data, r.data)
		chunks = append(chunks, bytes.Clone(r.data), slices.Clone(r.data), append(r.data[:0:0], r.data...), bytes.Join(r.rows, nil))
		when, fixed = r.when, r.fixed
		sizes[r.name] += len(r.data)
		text, _ := json.Marshal(r)
		chunks = append(chunks, text)
		ch <- r.point
		out.Emit(*r)
		x := r.x
		later = append(later, func() { use(x) })
		defer use(r.name)
		r := faro.Clone(r)
		later = append(later, func() { use(r) })
	}
	for r := range values.All() {
		all = append(all, &r)
	}
	use(all, names, points, data, chunks, when, fixed, later)
}

type entry struct {
	id   int
	rows [][]byte
	next *point
}

func (e entry) clone() entry {
	e.rows = slices.Clone(e.rows)
	for i := range e.rows {
		e.rows[i] = bytes.Clone(e.rows[i])
	}
	if e.next == nil {
		return e
	}
	e.next = new(*e.next)
	return e
}

func (e *entry) detach() { *e = e.clone() }

func clonedByHand(values faro.Values[entry]) (all []entry, best entry) {
	for e := range values.Reused() {
		all = append(all, e.clone())

		c := *e
		c.detach()
		all = append(all, c)

		if e.id > best.id {
			best = *e
			best.rows = nil
			if e.next != nil {
				best.next = &point{e.next.x, e.next.y}
			}
		}
	}
	return all, best
}

func withinTheTurn(values records) (total int) {
	var scratch [][]byte
	var wg sync.WaitGroup
	for r := range values.Reused() {
		scratch = append(scratch[:0], r.rows...)
		scratch = append(scratch, r.data)
		slices.SortFunc(scratch, func(a, b []byte) int { return len(a) + r.x - len(b) })
		total += len(scratch[0])

		var s shelf
		s.add(r)
		byName := map[string]*record{}
		byName[r.name] = r
		func() {
			defer use(r)
			total += r.x
		}()
		r.data = r.data[1:]

		wg.Go(func() { use(r) })
		wg.Wait()
	}
	return total
}

func foundAndLeft(values records) (int, error) {
	var found *record
	for r := range values.Reused() {
		if r.x < 0 {
			return 0, fmt.Errorf("bad record %v", r)
		}
		if r.x > 0 {
			found = r
			break
		}
	}
	return found.x, nil
}

func greatest[V cmp.Ordered](values faro.Values[V]) (top V) {
	for v := range values.Reused() {
		if *v > top {
			top = *v
		}
	}
	return top
}

func onPurpose(values records) (all []*record) {
	for r := range values.Reused() {
		all = append(all, r) //faro:ignore to see what happens
	}
	return slices.AppendSeq(all, values.Reused()) //faro:ignore likewise
}

func pair(r *record) (int, []byte) { return r.x, r.data }

func depth(r *record, n int) int {
	if n == 0 {
		return len(r.data)
	}
	return depth(r, n-1)
}

func sizes(chunks ...[]byte) (n int) {
	for _, c := range chunks {
		n += len(c)
	}
	return n
}

func (s *shelf) weigh(r *record) int { return len(s.held) + len(r.data) }

func everyStatement[S ~[]E, E any](values records, lists faro.Values[S], done chan bool) (n int, text string) {
	weigh := new(shelf).weigh
	for range values.Reused() {
		n++
	}
outer:
	for r := range values.Reused() {
		n, _ = pair(r)
		use(pair(r))
		n += depth(r, 3) + sizes(r.data, r.data) + sizes(r.rows...) + sizes() + weigh(r) + (*shelf).weigh(nil, r)
		switch v := any(r.data).(type) {
		case []byte:
			text = string(v)
		default:
			continue outer
		}
		select {
		case <-done:
			break outer
		default:
		}
		for i := 0; i < len(r.rows); i++ {
			if r.rows[i] == nil {
				goto next
			}
		}
	next:
		const one = 1
		n += one
	}
	for l := range lists.Reused() {
		n += len(S{(*l)[0]})
	}
	return n, text
}
