package faro

import (
	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// A Dataset is a sequence of records that a job will compute. However many steps
// read it, it is computed once.
type Dataset[T any] engine.Handle[T]

func dataset[T any](f *engine.Flow[T]) Dataset[T] { return Dataset[T](f.Handle()) }

func (d Dataset[T]) flow() *engine.Flow[T] { return engine.Handle[T](d).Flow() }

// A Pair is a record with a key.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// Union returns the records of each dataset in turn.
func Union[T any](first Dataset[T], more ...Dataset[T]) Dataset[T] {
	flows := []*engine.Flow[T]{first.flow()}
	for _, d := range more {
		flows = append(flows, d.flow())
	}
	return dataset(engine.Union(engine.Here("Union"), flows...))
}

// Keep computes d now, and stores it for later steps to read: in memory while
// the budget allows, and then on disk. It is how a loop ends a round. The data is
// removed when the program no longer refers to d, or the job ends.
//
// Datasets that d is made from are stored too, if the program still refers to
// them. To find out, Keep runs the garbage collector. One whose type cannot be
// stored is computed again when it is reused, and must give the same records.
func Keep[T any](d Dataset[T]) error { return engine.Keep(d.flow(), engine.Here("Keep")) }

// Collect keeps d and returns its records, which may take up to a quarter of the
// memory budget. Map and reduce functions may share them, read-only.
func Collect[T any](d Dataset[T]) ([]T, error) {
	return engine.Collect(d.flow(), engine.Here("Collect"))
}

// Clone returns a deep copy of v, unexported fields included. It shares what has
// an identity, such as channels, open files and errors held in an interface.
//
// Use it to keep a value from [Values.Reused]. It also saves memory when you keep
// a few strings out of many, since each holds on to the block that it was read in.
func Clone[T any](v T) T { return codec.Cloner[T]()(v) }
