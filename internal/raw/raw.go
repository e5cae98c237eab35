// Package raw views memory as another type without copying it, and prefetches it.
package raw

import "unsafe"

// String views b as a string. b must not change while the string is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes views s as bytes, which must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// AsString returns *p, whose underlying type must be string.
func AsString[T any](p *T) string { return *(*string)(unsafe.Pointer(p)) }

// Slice views b as a slice of T. T must hold no pointers, and b must be aligned for it.
func Slice[T any](b []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(zero)))
}
