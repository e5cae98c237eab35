// Package codec turns Go values into bytes and back: as keys that sort, as compact values and as
// lines of text. It also copies and weighs them.
//
// Each type is looked at through reflection once. The result is a plan: a flat list of operations
// on offsets into the value, which a loop with a switch then runs for each record. That reaches
// unexported fields, and costs one call per record where a tree of closures costs one per field.
//
// Generic code is compiled again in each user's package, for each type. So here it is only closures
// that take a value's address, and the commonest types have codecs that are written out.
//
// # Escape analysis
//
// A plan runs on the caller's variable, which stays on its stack only if the compiler can prove that
// its address does not escape. The receiver of a user's method does escape. So the functions that run
// a plan take the address twice: operations in general use base, and those that may call a method use
// heapBase. heapBase equals base, or is nil for a plan that has no such operation.
package codec

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// Error reports a value that cannot be encoded or decoded. The functions of a [Value] panic with it.
type Error struct {
	Type reflect.Type // of the part that failed
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("value of type %v: %v", e.Type, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// refuse explains why the part of a type that lies at path cannot work.
// Paths read like .Items[].Name, and are empty for the type itself.
func refuse(path string, t reflect.Type, why string) error {
	if path == "" {
		return fmt.Errorf("it %s", why)
	}
	return fmt.Errorf("%s (%v) %s", describe(path), t, why)
}

func describe(path string) string {
	switch {
	case path == "":
		return "the record"
	case path[0] == '.':
		return "field " + path[1:]
	}
	return "element " + path
}

// cached returns what build gave for key, calling it if need be. Refusals are not kept.
func cached(cache *sync.Map, key any, build func() (any, error)) (any, error) {
	if r, ok := cache.Load(key); ok {
		return r, nil
	}
	r, err := build()
	if err == nil {
		cache.Store(key, r)
	}
	return r, err
}

// A heapPool has reusable heap variables of one type, for values whose methods a plan calls.
type heapPool[T any] struct{ sync.Pool }

// copyIn returns a heap copy of v, which release must get.
func (h *heapPool[T]) copyIn(v T) unsafe.Pointer {
	p, ok := h.Get().(*T)
	if !ok {
		p = new(T)
	}
	*p = v
	return unsafe.Pointer(p)
}

func (h *heapPool[T]) release(p unsafe.Pointer) {
	var zero T
	*(*T)(p) = zero
	h.Put((*T)(p))
}
