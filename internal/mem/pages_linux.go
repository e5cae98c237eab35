package mem

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func mapPages(n int) []byte {
	b, err := unix.Mmap(-1, 0, n, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		panic(fmt.Errorf("allocate %d bytes: %w", n, err))
	}
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE) // a hint, which some kernels lack
	mapped.Add(int64(n))
	return b
}

func unmapPages(b []byte) {
	if err := unix.Munmap(b); err != nil {
		panic(fmt.Errorf("free %d bytes: %w", len(b), err))
	}
	mapped.Add(-int64(len(b)))
}
