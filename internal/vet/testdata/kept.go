package jobs

import (
	"bytes"
	"container/list"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro"
)

type point struct{ x, y int }

type record struct {
	point
	name  string
	when  time.Time
	data  []byte
	rows  [][]byte
	index map[string][]int
	next  *point
	fixed [4]byte
}

type records = faro.Values[record]

func use(...any) {}

var latest *record

func wholeValues(values records, ch chan *record) {
	var all []*record
	var copies []record
	var last *record
	var boxed any
	seen, queue := map[*record]bool{}, list.New()
	for r := range values.Reused() {
		all = append(all, r)        // want `r is appended to all`
		copies = append(copies, *r) // want `\*r is appended to copies`
		last = r                    // want `r is assigned to last`
		latest = r                  // want `r is assigned to latest`
		boxed = *r                  // want `assigned to boxed`
		seen[r] = true              // want `r is stored in seen`
		ch <- r                     // want `r is sent on ch`
		queue.PushBack(r)           // want `r is stored in queue`
	}
	use(all, copies, last, boxed)
	use(slices.Collect(values.Reused())) // want `slices.Collect keeps the one reused value`
}

func parts(values records) {
	var chunks [][]byte
	var state struct {
		n    *int
		next *point
	}
	lists := map[string][]int{}
	for r := range values.Reused() {
		chunks = append(chunks, r.data[1:])              // want `r.data\[1:\] is appended`
		chunks = append(chunks, r.rows...)               // want `r.rows is appended`
		chunks = append(chunks, r.fixed[:])              // want `r.fixed\[:\] is appended`
		chunks = append(chunks, bytes.TrimSpace(r.data)) // want `r.data is appended`
		chunks = append(chunks, slices.Clone(r.rows)...) // want `r.rows is appended`
		state.n = &r.x                                   // want `&r.x is assigned to state.n`
		state.next = r.next                              // want `r.next is assigned to state.next`
		maps.Copy(lists, r.index)                        // want `r.index is copied to lists`
		for _, row := range r.rows {
			chunks = append(chunks, row) // want `row is appended`
		}
		if head, _, ok := bytes.Cut(r.data, nil); ok {
			chunks = append(chunks, head) // want `head is appended`
		}
		if l, ok := r.index["k"]; ok {
			lists[r.name] = l // want `l is stored in lists`
		}
	}
	use(chunks, state)
}

func roundabout(values records, groups map[string]*shelf) (copies []record, previous []byte) {
	for r := range values.Reused() {
		half := *r
		half.data = bytes.Clone(r.data)
		copies = append(copies, half) // want `half is appended`

		var data []byte
		if r.x > 0 {
			data = r.data
		} else {
			data = nil
		}
		previous = data // want `data is assigned to previous`

		g := groups[r.name]
		g.held = append(g.held, r) // want `r is appended to g.held`
	}
	return copies, previous
}

func comparedWithItself(values records) {
	var previous *record
	for r := range values.Reused() {
		if previous != nil && previous.x == r.x {
			continue
		}
		previous = r // want `r is assigned to previous`
	}
}

func header(values records) {
	var first *record
	for r := range values.Reused() {
		if len(r.data) == 0 {
			first = r // want `r is assigned to first`
			continue
		}
		use(first)
	}
}

func foundThenOverwritten(values records) {
	var found *record
	for r := range values.Reused() {
		found = r // want `r is assigned to found`
		break
	}
	for r := range values.Reused() {
		use(found, r)
	}
}

func closures(values records) (later []func() int) {
	var wg sync.WaitGroup
	for r := range values.Reused() {
		later = append(later, func() int { return r.x }) // want `r is captured by a function that is appended to later`
		go func() { use(r) }()                           // want `r is captured by a function that is given to a goroutine`
		go use(r.data)                                   // want `r.data is given to a goroutine`
		wg.Go(func() { use(r) })                         // want `given to a goroutine`
		defer use(r)                                     // want `r is deferred`
	}
	wg.Wait()
	return later
}

type shelf struct{ held []*record }

func (s *shelf) add(r *record)  { s.held = append(s.held, r) }
func (r *record) bytes() []byte { return r.data }
func remember(r *record)        { latest = r }
func same[T any](v T) T         { return v }

func helpers(values records) (s shelf, data []byte, all []*record) {
	keep := func(r *record) { all = append(all, r) }
	for r := range values.Reused() {
		s.add(r)               // want `r is stored in s`
		remember(r)            // want `r is assigned to latest by remember`
		keep(r)                // want `r is appended to all by keep`
		data = same(r.bytes()) // want `r is assigned to data`
	}
	seq := values.Reused()
	return s, data, gather(seq)
}

func gather[V any](seq iter.Seq[*V]) (all []*V) {
	for v := range seq {
		all = append(all, v) // want `v is appended to all`
	}
	return all
}
