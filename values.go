package faro

import (
	"iter"

	"github.com/faro-mapreduce/faro/internal/keyed"
)

// Values are the values of one key, in input order. They are streamed, so there
// may be more than fit in memory. You may range over them any number of times,
// and stop early, but only during the call that they were given to, and on its
// goroutine.
type Values[V any] struct {
	group *keyed.Group[V]
	turn  uint64
}

func valuesOf[V any](g *keyed.Group[V]) Values[V] { return Values[V]{g, g.Turn} }

// All yields the values. Each is yours, to keep or change.
func (v Values[V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		var c keyed.Cursor[V]
		for c.Start(v.group, v.turn); c.More(); {
			if !yield(c.Next()) {
				return
			}
		}
	}
}

// Reused yields the values as Hadoop does: in one object, which each turn of the
// loop overwrites, along with its slices, maps and pointers. That saves their
// allocation. To keep a value or a part of one, [Clone] it; "faro vet" reports
// code that does not.
func (v Values[V]) Reused() iter.Seq[*V] {
	return func(yield func(*V) bool) {
		var c keyed.Cursor[V]
		c.Start(v.group, v.turn)
		object := c.Borrow()
		for c.More() {
			if !yield(c.Refill(object)) {
				break
			}
		}
		c.Return(object)
	}
}
