//go:build !purego && linux

package jsonscan

import (
	"os"
	"syscall"
	"testing"

	"github.com/faro-mapreduce/faro/internal/raw"
)

func TestSkimStaysOutOfTheNextPage(t *testing.T) {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 2*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		t.Cleanup(func() { _ = syscall.Munmap(pages) })
		err = syscall.Mprotect(pages[size:], syscall.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	const line = `{"x":"ab","f":1.5,"y":7}`
	for gap := range 20 {
		for n := range len(line) + 1 {
			text := pages[size-gap-n : size-gap]
			copy(text, line)
			if taken := agree(t, line, raw.String(text)); (taken == 2) != (n == len(line)) {
				t.Errorf("%q, %d bytes before the end: %d lines were taken", text, gap, taken)
			}
		}
	}
}
