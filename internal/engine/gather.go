package engine

import (
	"cmp"
	"errors"
	"math"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Layout is how a gather's records are divided among output parts.
type Layout int

const (
	// ByHash leaves the part to the key. If only outputs read the gather, its
	// exchanges are partitioned and Groups.Part says which; otherwise records must
	// come in key order, and the reader works the part out.
	ByHash Layout = iota
	// ByRank gives each part an equal share of the records, in key order.
	ByRank
	// ByPartition always partitions, and reads each partition as one range, even an
	// empty one. The task's Place says which.
	ByPartition
)

// A Reading is one task's view of the exchanges that a gather reads.
type Reading struct {
	*Step
	Groups      []*shuffle.Groups // one for each exchange, at the start of a range
	Partitioned bool
	Ranks
}

// Ranks say which records of a gather ByRank are a task's to emit. A record's
// rank is Before, plus its place in the task's Groups.
type Ranks struct {
	Before   int64
	From, To int64 // To is excluded
	Total    int64 // of the records that all tasks emit
	held     int64 // records in this process
}

// Gather returns the records that are made from the groups of exchanges. For each
// task, open returns the function that reads one range of keys to its end.
//
//go:noinline
func Gather[T any](label Label, layout Layout, exchanges []*Exchange, open func(r *Reading, emit func(T)) func()) *Flow[T] {
	f := newFlow[T](exchanges[0].job, label)
	f.becomeGather(layout, exchanges, func(r *Reading, emit emitter) func() { return open(r, emit.(func(T))) })
	return (*Flow[T])(f)
}

func (n *node) becomeGather(layout Layout, exchanges []*Exchange, open func(*Reading, emitter) func()) {
	j := n.job
	n.role, n.reduces = gatherRole, true
	for _, x := range exchanges {
		if x.job != j {
			j.Refuse(n.label, errOtherJob)
		}
		n.inputs = append(n.inputs, edge{from: &x.node})
	}
	n.prepare = func() error {
		several := j.Config.Parts > 1
		partitioned := layout == ByPartition ||
			layout == ByHash && several && !n.reaches(func(r *node) bool { return r.ordered })
		n.scattered = layout == ByHash && several && !partitioned
		for _, x := range exchanges {
			x.partitioned, x.shuffle = partitioned, j.newSpool(partitioned, x.GroupLen)
			x.writes = x.shuffle
		}
		return nil
	}
	n.run = func() error {
		n.reads = nil
		for _, x := range exchanges {
			n.reads = append(n.reads, x.shuffle)
			defer j.closeSpool(x.shuffle)
		}
		if layout == ByRank && !n.internal {
			n.rankLimit = cmp.Or(exchanges[0].Limit, new(int64(math.MaxInt64)))
		}
		g := gather{flow: n, layout: layout, exchanges: exchanges, open: open}
		return runStage(n, g.splits)
	}
}

type gather struct {
	flow      *node
	exchanges []*Exchange
	open      func(*Reading, emitter) func()
	layout    Layout
	ranks     Ranks
}

var errUnsteady = errors.New("a task that ran again emitted other records than before, so the sort cannot be divided: " +
	"the steps before it must not depend on the clock or on random numbers")

func (g *gather) splits(sh share) (splits []split, _ error) {
	j := g.flow.job
	var shuffles []*shuffle.Shuffle
	var stored Totals
	for _, s := range g.flow.reads {
		shuffles = append(shuffles, s.Shuffle)
		stats := s.Stats()
		stored.Add(s.newSpills())
		stored.ShuffleBytes += stats.Bytes
		g.ranks.held += stats.Records
	}
	if sh.Ranks != nil {
		if sh.Ranks.held != g.ranks.held {
			return nil, &RecordError{Step: g.flow.label, Err: errUnsteady}
		}
		g.ranks = *sh.Ranks
	} else if g.flow.rankLimit != nil {
		g.ranks.Total = min(g.ranks.held, *g.flow.rankLimit)
		g.ranks.To = g.ranks.Total
	}

	add := func(r shuffle.Range, part int) {
		r, ok := r.Clip(sh.Keys)
		if !ok {
			return
		}
		first := len(splits) == 0
		splits = append(splits, split{size: r.Size, part: part, read: func(t *Task, emit emitter) error {
			if first {
				t.Totals.Add(stored)
			}
			if t.readRange == nil {
				t.readRange = g.newReader(t, emit)
			}
			return t.readRange(r)
		}})
	}
	if g.layout == ByPartition {
		for part := range j.Config.Parts {
			add(shuffle.Partition(shuffles, part), part)
		}
		return splits, nil
	}
	limit := int64(j.Limits.Task / 8) // a range's output may have to wait in memory
	if j.Tuning.SplitSize > 0 {
		limit = j.Tuning.SplitSize
	}
	for _, r := range shuffle.Ranges(shuffles, j.Config.Threads, limit) {
		add(r, 0)
	}
	return splits, nil
}

func (g *gather) newReader(t *Task, emit emitter) func(shuffle.Range) error {
	reading := &Reading{Step: t.step(g.flow), Partitioned: g.exchanges[0].partitioned, Ranks: g.ranks}
	for _, x := range g.exchanges {
		groups := x.shuffle.NewGroups()
		groups.HasTrailers = x.HasTrailers
		reading.Groups = append(reading.Groups, groups)
		t.Cleanup(func() error {
			for _, hot := range groups.Hot {
				if hot.N > 1 && x.Describe != nil {
					t.hotKeys = append(t.hotKeys, HotKey{x.Describe(hot.Key), hot.N})
				}
			}
			return nil
		})
	}
	read := g.open(reading, emit)
	return func(r shuffle.Range) error {
		for _, groups := range reading.Groups {
			groups.Seek(r)
		}
		first := reading.Before + reading.Groups[0].Rank()
		read()
		t.Key = nil
		for _, groups := range reading.Groups {
			t.Must(groups.Err())
			if n := groups.Records(); g.flow.rankLimit != nil {
				t.Totals.ReduceInput += max(min(first+n, reading.To)-max(first, reading.From), 0)
			} else if !g.flow.internal {
				t.Totals.ReduceInput += n
			}
		}
		return nil
	}
}
