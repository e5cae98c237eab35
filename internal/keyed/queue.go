package keyed

import (
	"github.com/faro-mapreduce/faro/internal/combine"
	"github.com/faro-mapreduce/faro/internal/raw"
)

// A queue holds emitted records until there are enough to look up together.
// A value that holds any reference is encoded on the way in, since whoever
// emitted it may change it at once.
type queue[V any] struct {
	combine.Batch
	n        int
	capacity int // the n at which it is full, at most combine.BatchSize
	bytes    int // of the keys, and of the values that are encoded
	at       int // the record being worked on, for errors

	flat    bool
	values  [combine.BatchSize]V      // if flat
	encoded [combine.BatchSize][]byte // if not

	slab     []byte // never rewritten, so that what is decoded from it may be kept
	slabSize int
}

const (
	maxQueueBytes = 256 << 10
	maxSlabSize   = 32 << 10
)

// room returns an empty slice to append a key or value to, which keep must get.
func (q *queue[V]) room() []byte {
	if cap(q.slab) < 128 {
		q.slabSize = min(2*q.slabSize+256, maxSlabSize)
		q.slab = make([]byte, 0, q.slabSize)
	}
	return q.slab
}

func (q *queue[V]) keep(b []byte) []byte {
	q.slab = b[len(b):]
	return b
}

// full adds the record that has been stored at n, and reports whether the queue
// should be emptied.
func (q *queue[V]) full(size int) bool {
	q.n++
	q.bytes += size
	return q.n == q.capacity || q.bytes > maxQueueBytes
}

// prefetch asks for the queued keys' elements of a large slice all at once.
func prefetch[V, T any](q *queue[V], byID []T) {
	if size := sizeOf[T](); len(byID)*size > combine.Cached {
		raw.PrefetchEach(byID, q.IDs[:q.n], size)
	}
}
