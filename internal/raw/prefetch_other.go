//go:build !amd64 || purego

package raw

import "runtime"

// Prefetch is only a hint, which this build does not give.
func Prefetch([]byte) {}

// prefetchEach has to wait for the memory, but in so tight a loop the waits overlap.
func prefetchEach(memory []byte, places []uint32, itemSize, last int) {
	var sum byte
	for _, place := range places {
		first := int(place) * itemSize
		sum += memory[first] + memory[min(first+last, len(memory)-1)]
	}
	runtime.KeepAlive(sum)
}
