// Package mem holds the engine's memory: how much a run may use, and the large
// buffers that it keeps outside the Go heap.
//
// Outside the heap a buffer is resident exactly until it is freed, and does not
// double the size at which the collector starts. The price is that nothing
// handed to user code may point into one.
package mem

import "sync/atomic"

// Below this size the heap is cheaper than a system call.
const mapThreshold = 256 << 10

var mapped atomic.Int64

// Alloc returns n zero bytes, which must be given to Free. Pages become
// resident when they are first written.
func Alloc(n int) []byte {
	if n < mapThreshold {
		return make([]byte, n)
	}
	return mapPages(n)
}

// Free releases b, which is nil or starts where a result of Alloc did.
func Free(b []byte) {
	if cap(b) >= mapThreshold {
		unmapPages(b[:cap(b)])
	}
}

// Mapped returns how many bytes the process has allocated outside the Go heap.
func Mapped() int64 { return mapped.Load() }
