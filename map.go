package faro

import "github.com/faro-mapreduce/faro/internal/engine"

// Map returns what f emits for each record of d. f takes an *[Emitter], or a
// *[PairEmitter] to make keyed data.
//
// An error or panic fails the job, with the file, line and record.
func Map[T, U any, E Out[U, E]](d Dataset[T], f func(record T, out E) error) Dataset[U] {
	return mapWith[T, U](d, engine.Here("Map"), func(*Task) (func(T, E) error, error) { return f, nil })
}

// MapWith is [Map] with state for each task, such as a connection or a buffer.
// setup returns the task's map function, which is called on one goroutine.
//
// Which records a task gets depends on timing, so the state should not show in
// what is emitted.
func MapWith[T, U any, E Out[U, E]](d Dataset[T], setup func(t *Task) (func(record T, out E) error, error)) Dataset[U] {
	return mapWith[T, U](d, engine.Here("Map"), setup)
}

//go:noinline // or the calls in its closure would not be inlined
func mapWith[T, U any, E Out[U, E]](d Dataset[T], label engine.Label, setup func(*Task) (func(T, E) error, error)) Dataset[U] {
	return dataset(engine.Transform(d.flow(), label, func(s *engine.Step, emit func(U)) func(T) {
		f, out, step := setUp(s, setup), newOut[U, E](s, emit), s.Dispatcher()
		return func(record T) {
			if err := step.Finish(f(record, out)); err != nil {
				s.FailOn(record, err)
			}
		}
	}))
}

// setUp runs a user's per-task set-up.
func setUp[F any](s *engine.Step, setup func(*Task) (F, error)) F {
	f, err := setup(&Task{s.Dispatcher()})
	if err != nil {
		s.Fail(err)
	}
	return f
}

// Filter returns the records of d for which keep is true.
func Filter[T any](d Dataset[T], keep func(record T) bool) Dataset[T] {
	return dataset(engine.Transform(d.flow(), engine.Here("Filter"), func(_ *engine.Step, emit func(T)) func(T) {
		return func(record T) {
			if keep(record) {
				emit(record)
			}
		}
	}))
}
