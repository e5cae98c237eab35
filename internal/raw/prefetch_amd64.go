//go:build !purego

package raw

// Prefetch asks the processor for the memory a little way into b, or past it.
// It never faults, and does not wait.
//
//go:noescape
func Prefetch(b []byte)

//go:noescape
func prefetchEach(memory []byte, places []uint32, itemSize, last int)
