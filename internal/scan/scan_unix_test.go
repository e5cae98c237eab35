//go:build unix

package scan

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestStaysWithinItsPages(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	if err := unix.Mprotect(memory[page:2*page], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(errors.Join(err, unix.Munmap(memory)))
	}
	checkEdges(t, memory[page:2*page])
	if err := unix.Munmap(memory); err != nil {
		t.Fatal(err)
	}
}
