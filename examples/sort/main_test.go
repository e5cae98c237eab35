package main

import (
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestByteOrder(t *testing.T) {
	input := exampletest.File(t, "b\n\xff\na\tz\n\nB\na\nb\na b")
	exampletest.Expect(t, "\nB\na\na\tz\na b\nb\nb\n\xff\n", build, input)
}
