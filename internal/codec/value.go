package codec

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// Value encodes and decodes values of one type. Its functions are safe for concurrent use.
// They panic with an [*Error] if a value contains itself or passes [MaxDepth] or
// [MaxRecursiveSize], and if one of its own marshalling methods fails.
//
// The encoding is for a program to read back itself: it names no types and checks nothing.
type Value[T any] struct {
	// Append appends v in a form that shows where it ends. Nil and empty stay distinct, and equal
	// maps give equal bytes. What two pointers share is written twice.
	Append func(dst []byte, v T) []byte
	// Decode reads one value. Its strings alias src, which must never change; all else is fresh.
	Decode func(src []byte) (v T, rest []byte)
	// Refill is like Decode, but overwrites *v and reuses the storage of its slices, maps and
	// pointers. A nil in their place lets that storage go.
	Refill func(src []byte, v *T) (rest []byte)
	// CallsMethods says that the functions call marshalling methods, so that Decode may panic.
	CallsMethods bool
}

// ValueOf returns the codec for T, or an error that names the part of T that cannot be encoded.
func ValueOf[T any]() (*Value[T], error) {
	plan, err := valuePlanOf(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	if c, ok := directValues[reflect.TypeFor[T]()].(*Value[T]); ok {
		return c, nil
	}
	c := &Value[T]{
		Append: func(dst []byte, v T) []byte { return plan.append(dst, unsafe.Pointer(&v), nil, nil) },
		Decode: func(src []byte) (v T, rest []byte) {
			rest = plan.read(src, unsafe.Pointer(&v), nil)
			return v, rest
		},
		Refill:       func(src []byte, v *T) []byte { return plan.read(src, unsafe.Pointer(v), unsafe.Pointer(v)) },
		CallsMethods: plan.callsMethods,
	}
	if c.CallsMethods {
		var pool heapPool[T]
		c.Append = func(dst []byte, v T) []byte {
			p := pool.copyIn(v)
			dst = plan.append(dst, p, p, nil)
			pool.release(p)
			return dst
		}
		c.Decode = func(src []byte) (v T, rest []byte) {
			rest = c.Refill(src, &v)
			return v, rest
		}
	}
	return c, nil
}

var valuePlans sync.Map

func valuePlanOf(t reflect.Type) (*valuePlan, error) {
	plan, err := cached(&valuePlans, t, func() (any, error) {
		compiler := valueCompiler{plans: map[reflect.Type]*valuePlan{}}
		plan, err := compiler.plan(t, "")
		if err == nil {
			plan.callsMethods = compiler.callsMethods
		}
		return plan, err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use %v as a value: %w", t, err)
	}
	return plan.(*valuePlan), nil
}
