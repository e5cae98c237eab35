package mem

import (
	"reflect"

	"github.com/faro-mapreduce/faro/internal/raw"
)

// An Array is a slice in memory from Alloc. T must hold no pointers.
type Array[T any] struct {
	Items []T
	bytes []byte
}

// NewArray returns an array of n zero items.
func NewArray[T any](n int) Array[T] {
	b := Alloc(n * int(reflect.TypeFor[T]().Size()))
	return Array[T]{raw.Slice[T](b), b}
}

// Resize moves the array to room for n items, keeping the first keep.
func (a *Array[T]) Resize(n, keep int) {
	next := NewArray[T](n)
	copy(next.Items, a.Items[:keep])
	a.Free()
	*a = next
}

// Size returns the array's size in bytes.
func (a *Array[T]) Size() int { return len(a.bytes) }

// Free empties the array.
func (a *Array[T]) Free() {
	Free(a.bytes)
	*a = Array[T]{}
}
