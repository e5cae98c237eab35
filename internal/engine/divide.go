package engine

import (
	"bytes"
	"math"
	"slices"
	"sort"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A task is a share of a stage, with the buckets that hold its records.
type task struct {
	share
	reads []Buckets
	size  int64
}

// A lot is the consecutive buckets that one round filled for one spool. It is to
// the cluster what a run is to a process: each has bounds of its own, and a task
// that reads a range of keys takes from each the buckets that the range touches.
type lot struct {
	round, first int
	feed         int             // if the spool is a list
	bounds       [][]byte        // if it is not: the least key of each bucket after the first
	before       []shuffle.Tally // before[i] is the sum of the buckets before i
}

func (l *lot) len() int                     { return len(l.before) - 1 }
func (l *lot) size(from, to int) int64      { return l.before[to].Bytes - l.before[from].Bytes }
func (l *lot) buckets(from, to int) Buckets { return Buckets{l.round, l.first + from, l.first + to} }

// cover returns the buckets that may hold keys in r.
func (l *lot) cover(r shuffle.Range) (from, to int) {
	from, found := slices.BinarySearchFunc(l.bounds, r.From, bytes.Compare)
	if found {
		from++
	}
	if r.To == nil {
		return from, l.len()
	}
	to, _ = slices.BinarySearchFunc(l.bounds, r.To, bytes.Compare)
	return from, to + 1
}

// manyTasks is the number from which tasks grow along with their count, which
// keeps the blocks that pass between two rounds from shrinking any further.
const manyTasks = 2048

// tasksToRead returns how many tasks so many bytes call for, on any cluster.
func (d *driver) tasksToRead(size int64) int {
	n := math.Ceil(float64(size) / float64(d.cluster.TaskSize()))
	return int(max(min(n, math.Sqrt(n*manyTasks)), 1))
}

// tasksFor rounds that up to whole waves.
func (d *driver) tasksFor(size int64) int {
	slots := d.cluster.Slots()
	return (d.tasksToRead(size) + slots - 1) / slots * slots
}

// divide cuts root's stage into at least one task. They are in the order of its
// records, and if they write files, no two have records for the same part.
func (d *driver) divide(root *node) []task {
	direct := root.reaches(func(n *node) bool { return n.direct })
	var lots []*lot
	var size int64
	for _, s := range root.reads {
		lots = append(lots, d.lots[s.id]...)
	}
	for _, l := range lots {
		size += l.size(0, l.len())
	}
	for _, e := range root.extents {
		size += e.size + splitCost
	}
	n := d.tasksFor(size)
	if direct && root.reads != nil && d.job.Config.Parts == 1 {
		n = 1
	}
	switch {
	case root.reads == nil:
		return divideSplits(root.extents, n, direct)
	case len(lots) == 0 || root.rankLimit != nil && *root.rankLimit == 0:
		return []task{{}}
	case root.role == sourceRole:
		return divideList(lots, size/int64(n)+1)
	case root.rankLimit != nil && direct:
		return divideRanks(lots, d.job.Config.Parts, n, *root.rankLimit)
	default:
		return divideKeys(lots, size, n, root.rankLimit)
	}
}

// An extent is what a driver knows of a split.
type extent struct {
	size int64
	part int
}

// divideSplits makes up to n tasks of equal weight.
func divideSplits(extents []extent, n int, wholeParts bool) []task {
	var total, weight int64
	for _, e := range extents {
		total += e.size + splitCost
	}
	tasks := []task{{}}
	for i, e := range extents {
		due := float64(weight+e.size/2) >= float64(total)*float64(len(tasks))/float64(n)
		if i > 0 && due && (!wholeParts || e.part != extents[i-1].part) {
			tasks = append(tasks, task{share: share{From: i}})
		}
		t := &tasks[len(tasks)-1]
		t.To, t.size, weight = i+1, t.size+e.size, weight+e.size+splitCost
	}
	return tasks
}

// divideList makes tasks of about size bytes from consecutive buckets.
func divideList(lots []*lot, size int64) []task {
	tasks := []task{{}}
	for _, l := range lots {
		for i := range l.len() {
			next := l.size(i, i+1)
			if t := tasks[len(tasks)-1]; next > 0 && t.size > 0 && t.size+next/2 > size {
				tasks = append(tasks, task{})
			}
			if t := &tasks[len(tasks)-1]; next > 0 {
				t.reads, t.size = append(t.reads, l.buckets(i, i+1)), t.size+next
			}
		}
	}
	return tasks
}

// divideKeys makes about n tasks that each read a range of keys.
func divideKeys(lots []*lot, size int64, n int, rankLimit *int64) (tasks []task) {
	var marks []shuffle.Range
	for _, l := range lots {
		for i, from := range append([][]byte{nil}, l.bounds...) {
			marks = append(marks, shuffle.Range{From: from, Size: l.size(i, i+1)})
		}
	}
	// A range ends once it has this much, so it is half a bucket over on average.
	least := size/int64(n) - size/int64(2*len(marks)) + 1
	if n == 1 {
		least = math.MaxInt64
	}
	for _, keys := range shuffle.Cut(marks, max(least, size/int64(2*n)+1)) {
		t, ranks := readKeys(lots, keys)
		if rankLimit != nil {
			if ranks.Total = min(ranks.Total, *rankLimit); ranks.Before >= ranks.Total {
				break
			}
			ranks.To, t.Ranks = ranks.Total, &ranks
		}
		tasks = append(tasks, t)
	}
	return tasks
}

// readKeys returns the task that reads a range of keys, and where its buckets
// stand among all records.
func readKeys(lots []*lot, keys shuffle.Range) (t task, r Ranks) {
	t.Keys = keys
	for _, l := range lots {
		from, to := l.cover(keys)
		t.reads, t.size = append(t.reads, l.buckets(from, to)), t.size+l.size(from, to)
		r.Before += l.before[from].Records
		r.held += l.before[to].Records - l.before[from].Records
		r.Total += l.before[l.len()].Records
	}
	return t, r
}

// divideRanks makes up to n tasks that each write whole parts of a sort. A part
// may begin anywhere in a bucket, so the tasks on either side both read that one.
func divideRanks(lots []*lot, parts, n int, limit int64) (tasks []task) {
	var cuts [][]byte
	for _, l := range lots {
		cuts = append(cuts, l.bounds...)
	}
	slices.SortFunc(cuts, bytes.Compare)
	// keysOf returns a range that is sure to hold the records of these ranks.
	keysOf := func(from, to int64) (keys shuffle.Range) {
		if i := sort.Search(len(cuts), func(i int) bool {
			_, below := readKeys(lots, shuffle.Range{To: cuts[i]})
			return below.held > from
		}); i > 0 {
			keys.From = cuts[i-1]
		}
		if i := sort.Search(len(cuts), func(i int) bool {
			_, above := readKeys(lots, shuffle.Range{From: cuts[i]})
			return above.Before >= to
		}); i < len(cuts) {
			keys.To = cuts[i]
		}
		return keys
	}
	_, all := readKeys(lots, shuffle.Range{})
	total := min(all.Total, limit)
	n = min(n, parts)
	var from int64
	for i := 1; i <= n && from < total; i++ {
		to := (int64(i*parts/n)*total + int64(parts) - 1) / int64(parts)
		if to == from {
			continue
		}
		keys := keysOf(from, to)
		if to < total && bytes.Equal(keysOf(to, total).From, keys.From) {
			continue // one bucket holds all of it, and the next task would read that again
		}
		t, ranks := readKeys(lots, keys)
		ranks.Total, ranks.From, ranks.To = total, from, to
		t.Ranks, from = &ranks, to
		tasks = append(tasks, t)
	}
	return tasks
}
