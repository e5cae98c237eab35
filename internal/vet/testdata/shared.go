package jobs

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
)

type (
	lines   = faro.Dataset[string]
	textOut = *faro.Emitter[string]
	mapper  = func(string, textOut) error
)

var (
	total  int
	totals = map[string]int{}
)

func declared(key string, _ faro.Values[int], _ *faro.Emitter[int]) error {
	totals[key]++ // want `a task writes to totals, which all tasks share: that is a data race here, and lost on a cluster`
	tally()
	return nil
}

func tally() { total++ } // want `writes to total`

type parser struct{ lines int }

func (p *parser) parse(string, textOut) error {
	p.lines++ // want `writes to p,`
	return nil
}

func numberer() mapper {
	n := 0
	return func(string, textOut) error {
		n++ // want `writes to n`
		return nil
	}
}

func bump(counts map[string]int, key string) { counts[key]++ } // want `writes to seen`

func sharing(d lines, pairs faro.Dataset[faro.Pair[string, int]]) {
	var (
		all    []string
		buf    strings.Builder
		row    struct{ Name string }
		mu     sync.Mutex
		locked int
		hits   atomic.Int64
		p      parser
	)
	seen, points := map[string]int{}, map[string]*point{}
	faro.Map(d, func(line string, _ textOut) error {
		all = append(all, line) // want `writes to all`
		buf.WriteString(line)   // want `writes to buf`
		fmt.Fprint(&buf, line)  // want `writes to buf`
		delete(seen, line)      // want `writes to seen`
		bump(seen, line)
		at := points[line]
		at.x++      // want `writes to points`
		hits.Add(1) // want `writes to hits, which all tasks share: that is repeated`
		mu.Lock()
		defer mu.Unlock()
		locked++                                  // want `writes to locked`
		return json.Unmarshal([]byte(line), &row) // want `writes to row`
	})
	faro.Filter(d, func(string) bool { total--; return true })                       // want `writes to total`
	agg.MaxBy(pairs, func(n int) int { total += n; return n })                       // want `writes to total`
	faro.MapWith(d, func(*faro.Task) (mapper, error) { total = 0; return nil, nil }) // want `writes to total`
	faro.Fold(pairs, faro.Aggregator[int, int, int]{
		Add: func(acc *int, n int) error { *acc += n; total += n; return nil }, // want `writes to total`
	})
	faro.Reduce(pairs, declared)
	faro.Map(d, p.parse)
	faro.Map(d, numberer())
	use(locked, hits.Load(), row)
}

type counter struct{ n int }

func (c *counter) count(string, textOut) error { c.n++; return nil }

func perTask() mapper {
	n := 0
	return func(string, textOut) error { n++; return nil }
}

func add(counts map[string]int, key string) { counts[key]++ }

// Nothing from here on is reported.
func notSharing(job *faro.Job, d lines) {
	var (
		once  sync.Once
		table map[string]int
		mu    sync.Mutex
	)
	cache, origin := map[string]int{}, point{}
	origin.x, total = 1, 1
	faro.MapWith(d, func(*faro.Task) (mapper, error) {
		var buf []byte
		note := func(s string) { buf = append(buf[:0], s...) }
		return func(line string, _ textOut) error { note(line); buf = nil; return nil }, nil
	})
	faro.MapWith(d, func(*faro.Task) (mapper, error) { return perTask(), nil })
	faro.MapWith(d, func(*faro.Task) (mapper, error) { return new(counter).count, nil })
	faro.Map(d, func(line string, out textOut) error {
		once.Do(func() { table = map[string]int{} })
		at := origin
		at.x = table[line] + total
		add(map[string]int{}, line)
		out.Count("lines", 1)
		mu.Lock()
		defer mu.Unlock()
		cache[line] = at.x
		return nil
	})
	_, _ = faro.Run(job.Context(), faro.Config{}, func(*faro.Job) error { total++; return nil })
}
