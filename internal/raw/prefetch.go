package raw

import "unsafe"

// PrefetchEach starts to bring into the cache the size bytes that begin at
// items[i], for each i in places. Of a long span it takes only the start,
// after which the processor follows by itself. Each place must be in range, but a
// span may go past the end.
func PrefetchEach[T any](items []T, places []uint32, size int) {
	itemSize := int(unsafe.Sizeof(items[0]))
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*itemSize)
	if len(memory) > 0 {
		prefetchEach(memory, places, itemSize, min(size, 256)-1)
	}
}
