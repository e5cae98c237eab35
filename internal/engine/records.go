package engine

import (
	"bytes"
	"reflect"

	"github.com/faro-mapreduce/faro/internal/codec"
)

// records is all that the engine does with a flow's records that needs their type.
type records struct {
	// both passes each record to a and then to b.
	both func(a, b emitter) emitter
	// isolated passes on copies that share nothing that could be changed.
	isolated func(emit emitter) emitter
	// guarded makes each record's effects all or nothing.
	guarded func(t *Task, emit emitter) emitter
	// delayed holds records back, and passes on the i'th when asked.
	delayed func(emit emitter, h *holder) emitter
	// boxed passes each record to f.
	boxed func(f func(record any)) emitter
	// packing returns how to store the records.
	packing func() (packing, error)
}

//go:noinline
func recordsOf[T any]() records {
	return records{
		both: func(a, b emitter) emitter {
			first, second := a.(func(T)), b.(func(T))
			return func(v T) {
				first(v)
				second(v)
			}
		},
		isolated: func(e emitter) emitter {
			emit, isolate := e.(func(T)), codec.Isolator[T]()
			if isolate == nil {
				return e
			}
			return func(v T) { emit(isolate(v)) }
		},
		guarded: func(t *Task, e emitter) emitter {
			emit := e.(func(T))
			return func(v T) { t.guard(func() { emit(v) }) }
		},
		delayed: func(e emitter, h *holder) emitter {
			var held []T
			emit, size, reach := e.(func(T)), int(reflect.TypeFor[T]().Size()), codec.Sizer[T]()
			h.emit = func(i int) { emit(held[i]) }
			return func(v T) {
				held = append(held[:len(h.places)], v)
				h.add(size + reach(&held[len(held)-1]))
			}
		},
		boxed: func(f func(any)) emitter { return func(v T) { f(v) } },
		packing: func() (packing, error) {
			c, err := codec.ValueOf[T]()
			add := func(w *keptWriter) emitter {
				return func(v T) {
					w.beginRecord()
					w.buf = c.Append(w.buf, v)
				}
			}
			read := func(r *keptReader, e emitter) {
				emit, _ := e.(func(T))
				for r.next() {
					var v T
					if v, r.data = c.Decode(r.data); emit != nil {
						emit(v)
					}
				}
			}
			return packing{add, read}, err
		},
	}
}

// A packing stores records in batches, each with its origin.
type packing struct {
	add func(*keptWriter) emitter
	// read passes records to emit, or discards them if emit is nil, until the reader stops.
	read func(r *keptReader, emit emitter)
}

// packed returns how to add a record to a batch, and how to yield the records of
// a batch, which is not kept, until yield returns false.
//
//go:noinline
func packed[T any]() (encode func([]byte, T) ([]byte, error), each func(batch []byte, yield func(T) bool) bool, _ error) {
	c, err := codec.ValueOf[T]()
	// Each record leads with a byte, since some types encode to nothing.
	encode = func(dst []byte, v T) ([]byte, error) { return c.Append(append(dst, 0), v), nil }
	each = func(batch []byte, yield func(T) bool) bool {
		for data := bytes.Clone(batch); len(data) > 0; {
			var v T
			if v, data = c.Decode(data[1:]); !yield(v) {
				return false
			}
		}
		return true
	}
	return encode, each, err
}
