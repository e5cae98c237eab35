package engine

import (
	"errors"
	"slices"
	"weak"
)

// A Flow is a lazy dataset. T is there for the compiler to check the graph with.
//
// Generic code is compiled again for each type in a user's program, so the engine
// keeps it to thin closures. Everywhere else a func(T) travels as an [emitter].
type Flow[T any] node

// An emitter is a func(T) that takes the records of a Flow[T].
type emitter any

// A tap is how one reader takes a flow's records, while a plan runs.
type tap struct {
	owns bool // it hands records to user code, which may keep or change them
	open opener
}

// An opener builds one task's chain of calls from some node on. feed tells which
// of the paths into that node it is on; a union orders its records by it.
type opener func(t *Task, feed int) emitter

// A Handle hides a flow. The root package's Dataset is one, so faro's other
// packages can convert between the two.
type Handle[T any] struct{ grip *grip }

// A grip is held by the program and never by the graph, so while it is reachable
// its flow may get more readers.
type grip struct{ flow *node }

// Handle returns a handle on f.
func (f *Flow[T]) Handle() Handle[T] { return Handle[T]{(*node)(f).hold()} }

// Flow returns the flow behind h.
func (h Handle[T]) Flow() *Flow[T] { return (*Flow[T])(h.grip.node()) }

// Job returns the job that f belongs to.
func (f *Flow[T]) Job() *Job { return f.job }

func (n *node) hold() *grip {
	g := n.grip.Value()
	if g == nil {
		g = &grip{n}
		n.grip = weak.Make(g)
	}
	return g
}

func (g *grip) node() *node {
	if g == nil {
		panic(UsageError("a Dataset was used that no faro function made"))
	}
	return g.flow
}

func newFlow[T any](j *Job, label Label) *node {
	return &node{job: j, label: label, records: recordsOf[T]()}
}

var errOtherJob = errors.New("its datasets belong to different jobs")

// feedInto makes reader read the flow n.
func (n *node) feedInto(reader *node, t tap) {
	if n.job != reader.job {
		reader.job.Refuse(reader.label, errOtherJob)
		return
	}
	n.unread++
	reader.inFolders = reader.inFolders || n.inFolders
	reader.inputs = append(reader.inputs, edge{n, &t})
}

// open returns the function that passes a record to all of the flow's readers.
func (n *node) open(t *Task, feed int) (all emitter) {
	for _, tap := range n.taps {
		emit := tap.open(t, feed)
		if tap.owns && (!n.fresh || len(n.taps) > 1) {
			emit = n.records.isolated(emit)
		}
		if all != nil {
			emit = n.records.both(all, emit)
		}
		all = emit
	}
	return all
}

// Transform returns what a step makes of in. open builds the step for one task.
// The step owns the records that it gets, and keeps owning those that it emits.
//
//go:noinline
func Transform[T, U any](in *Flow[T], label Label, open func(s *Step, emit func(U)) func(T)) *Flow[U] {
	out := newFlow[U](in.job, label)
	(*node)(in).feedInto(out, tap{owns: true, open: func(t *Task, feed int) emitter {
		s := t.step(out)
		s.ReadersInterceptPanics = !slices.ContainsFunc(out.readers, func(r *node) bool { return !r.interceptsPanics })
		return open(s, out.open(t, feed).(func(U)))
	}})
	return (*Flow[U])(out)
}

// Union returns the records of each flow in turn.
func Union[T any](label Label, flows ...*Flow[T]) *Flow[T] {
	out := newFlow[T](flows[0].job, label)
	for _, in := range flows {
		out.unite((*node)(in))
	}
	return (*Flow[T])(out)
}

// unite makes in the next input of a union.
func (n *node) unite(in *node) {
	earlier := n.inputs
	in.feedInto(n, tap{open: func(t *Task, feed int) emitter {
		for _, e := range earlier {
			feed += e.from.feeds
		}
		return n.open(t, feed)
	}})
}

// Broken returns a flow for a graph that has been refused.
func Broken[T any](j *Job) *Flow[T] { return (*Flow[T])(newFlow[T](j, Label{})) }
