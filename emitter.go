package faro

import (
	"context"
	"reflect"

	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// An Emitter takes the output of a map or reduce function. It is valid only
// during the call, on any goroutine that the call waits for.
type Emitter[T any] struct {
	*Task
	emit func(T)
}

// Emit adds v to the output. You may change v afterwards.
//
// If the job has failed or been cancelled, Emit may not return: it unwinds the
// call, running its deferred functions. A recover among them does not undo the failure.
//
// On another goroutine than the call's, Emit is slower, and queues v in memory until
// the call itself emits or returns.
func (e *Emitter[T]) Emit(v T) { dispatch(e.step, &e.emit, v) }

// A PairEmitter is an [Emitter] of keys and values.
type PairEmitter[K, V any] struct {
	*Task
	emit func(Pair[K, V])
}

// Emit adds a pair to the output, as [Emitter.Emit] does.
func (e *PairEmitter[K, V]) Emit(key K, value V) { dispatch(e.step, &e.emit, Pair[K, V]{key, value}) }

// dispatch runs for every record. It has no defer, which would cost a word count a tenth of its time.
func dispatch[T any](step *engine.Dispatcher, emit *func(T), v T) {
	if step.ReadersInterceptPanics && step.IsDirect(raw.GoroutineID()) {
		(*emit)(v)
	} else {
		dispatchIntercepting(step, emit, v)
	}
}

func dispatchIntercepting[T any](step *engine.Dispatcher, emit *func(T), v T) {
	if !step.IsDirect(raw.GoroutineID()) && !step.Enter() {
		enqueue(step, emit, v)
		return
	}
	returned := false
	defer func() {
		if !returned {
			step.Rethrow(recover())
		}
	}()
	(*emit)(v)
	returned = true
}

func enqueue[T any](step *engine.Dispatcher, emit *func(T), v T) {
	v = Clone(v)
	step.Enqueue(int(reflect.TypeFor[T]().Size())+codec.Sizer[T]()(&v), func() { (*emit)(v) })
}

// Out is *[Emitter][T], or *[PairEmitter][K, V] where T is [Pair][K, V]. It lets
// one [Map] take either, and infer its result.
type Out[T, E any] interface {
	// bind ignores its receiver. It returns an emitter, and where that keeps emit.
	bind(t *Task) (E, *func(T))
}

func (*Emitter[T]) bind(t *Task) (*Emitter[T], *func(T)) {
	e := &Emitter[T]{Task: t}
	return e, &e.emit
}

func (*PairEmitter[K, V]) bind(t *Task) (*PairEmitter[K, V], *func(Pair[K, V])) {
	e := &PairEmitter[K, V]{Task: t}
	return e, &e.emit
}

// newOut returns an emitter. Each call that gets it must end with [engine.Dispatcher.Finish].
func newOut[T any, E Out[T, E]](s *engine.Step, emit func(T)) E {
	var none E
	out, slot := none.bind(&Task{s.Dispatcher()})
	*slot = emit
	s.Expire(func() { *slot = func(T) { panic(engine.ErrEmitterExpired) } })
	return out
}

// A Task is one thread's share of a step, as user code sees it.
type Task struct{ step *engine.Dispatcher }

// Count adds n to one of the job's counters. Each record counts once, even if
// its task is run again. A combiner's counts are dropped.
func (t *Task) Count(name string, n int64) {
	if t.step.Enter() {
		t.step.Count(name, n)
	} else {
		t.step.Enqueue(len(name), func() { t.step.Count(name, n) })
	}
}

// Context returns a context that ends when the job fails or is cancelled.
func (t *Task) Context() context.Context { return t.step.Context() }

// File returns the path of the input file that the current record comes from, or
// "" if there is none, as after a shuffle.
func (t *Task) File() string {
	file, _ := t.step.Origin()
	return file
}

// Offset returns where the current record starts in [Task.File], in decompressed
// bytes, or its index in the slice given to [FromSlice].
func (t *Task) Offset() int64 {
	_, offset := t.step.Origin()
	return max(offset, 0)
}

// Cleanup runs f when the task ends, however it ends; the latest runs first. An
// error fails the job. It is too late then to emit.
func (t *Task) Cleanup(f func() error) {
	if t.step.Enter() {
		t.step.Cleanup(f)
	} else {
		t.step.Enqueue(0, func() { t.step.Cleanup(f) })
	}
}
