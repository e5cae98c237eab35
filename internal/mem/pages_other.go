//go:build !linux

package mem

func mapPages(n int) []byte { return make([]byte, n) }

func unmapPages([]byte) {}
