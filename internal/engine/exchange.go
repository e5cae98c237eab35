package engine

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// An Exchange is a sink that shuffles records for one [Gather].
type Exchange struct {
	// GroupLen is as in shuffle.Config.
	GroupLen func(key []byte) int
	// HasTrailers is as in shuffle.Groups.
	HasTrailers bool
	// Describe shows a group's key to people.
	Describe func(key []byte) string
	// Limit, if set, is how many of the first records a gather ByRank takes.
	Limit *int64
	// Sealed, if set, runs once all records are in, and can fail the job.
	Sealed func() error

	node
	shuffle     *spool
	partitioned bool
}

// NewExchange returns an exchange of in's records. For each task, open returns
// the function that adds a record to w; it may not keep or change the record.
//
//go:noinline
func NewExchange[T any](in *Flow[T], label Label, open func(s *Step, w *ShuffleWriter) func(T)) *Exchange {
	return newExchange((*node)(in), label, func(s *Step, w *ShuffleWriter) emitter { return open(s, w) })
}

func newExchange(in *node, label Label, open func(*Step, *ShuffleWriter) emitter) *Exchange {
	j := in.job
	x := &Exchange{node: node{job: j, label: label, role: sinkRole, ordered: true, regroups: true}}
	x.run = x.seal
	in.feedSink(&x.node, func(t *Task, feed int) emitter {
		s := t.step(&x.node)
		w := newShuffleWriter(s, x.shuffle, feed)
		if x.partitioned {
			w.Parts = j.Config.Parts
		}
		return open(s, w)
	})
	return x
}

// SetInterceptsPanics promises that adding a record runs user code only under [Task.InterceptPanic].
func (x *Exchange) SetInterceptsPanics() { x.interceptsPanics = true }

func (x *Exchange) seal() error {
	if x.Sealed != nil {
		if err := x.Sealed(); err != nil {
			return err
		}
	}
	return x.job.seal(x.shuffle)
}

// A ShuffleWriter is one task's way into a shuffle.
type ShuffleWriter struct {
	// Parts is the number of partitions that Add must choose from.
	Parts int
	// Memory is what the writer may use. Lower it, before any Add, to keep some.
	Memory int
	// Order is the place of the current stretch among all that reach the shuffle.
	Order shuffle.Order
	// Flush, if set, runs at the end of each piece, and again with all set at the
	// end of each stretch, when every record must have been added.
	Flush func(all bool)
	// Unordered says that a key's values may come in any order, so that all of a
	// task's stretches can count as one.
	Unordered bool

	step    *Step
	shuffle *spool
	writer  *shuffle.Writer
	feed    int64
	limit   int
}

func newShuffleWriter(s *Step, to *spool, feed int) *ShuffleWriter {
	w := &ShuffleWriter{
		Parts: 1, Memory: s.Memory(),
		step: s, shuffle: to, feed: int64(feed), limit: 3 * s.Job().Limits.Record,
	}
	s.outlets = append(s.outlets, w)
	return w
}

// Add adds a record that user code emitted.
func (w *ShuffleWriter) Add(part int, key, value []byte) {
	w.step.Totals.MapOutput++
	w.CheckSize(len(key) + len(value))
	w.Put(part, key, value)
}

// CheckSize fails the task if an emitted record of that size is over the limit.
func (w *ShuffleWriter) CheckSize(size int) {
	if size > w.limit {
		w.tooLarge(size, w.limit)
	}
}

func (w *ShuffleWriter) tooLarge(size, limit int) {
	w.step.Fail(fmt.Errorf("a key and value take %s, over the limit of %s", humanize.IBytes(uint64(size)), humanize.IBytes(uint64(limit))))
}

// Put adds a record that the engine made, and does not count it.
func (w *ShuffleWriter) Put(part int, key, value []byte) {
	if size := len(key) + len(value); size > shuffle.MaxRecord {
		w.tooLarge(size, shuffle.MaxRecord)
	}
	w.step.Must(w.writer.Add(part, key, value))
}

// BeginStretch implements Outlet.
func (w *ShuffleWriter) BeginStretch(at shuffle.Order) {
	if w.writer == nil {
		w.writer = w.shuffle.NewWriter(w.step.ctx, w.Memory)
	} else if w.Unordered {
		return
	}
	w.Order = at
	w.Order[0] = w.feed
	w.writer.Begin(w.Order)
}

// EndPiece implements Outlet.
func (w *ShuffleWriter) EndPiece() {
	if w.Flush != nil {
		w.Flush(false)
	}
}

// EndStretch implements Outlet.
func (w *ShuffleWriter) EndStretch(last bool) {
	if w.Unordered && !last {
		return
	}
	if w.Flush != nil {
		w.Flush(true)
	}
	if last && w.step.Job().Replays() {
		w.step.Must(w.writer.EndForExport())
	} else {
		w.step.Must(w.writer.End())
	}
}

// Close implements Outlet.
func (w *ShuffleWriter) Close() {
	if w.writer != nil {
		w.writer.Close()
	}
}
