//go:build unix

package field

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/faro-mapreduce/faro/internal/raw"
)

func TestNumbersAtTheEndOfMemory(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(memory) }()
	if err := unix.Mprotect(memory[page:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	copy(memory[page-3:], "-12")
	s := raw.String(memory[page-3 : page])
	i, _ := Int(s)
	if f, _ := Float(s); i != -12 || f != -12 {
		t.Errorf("got %d and %v", i, f)
	}
}
