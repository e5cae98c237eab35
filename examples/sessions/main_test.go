package main

import (
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestSessions(t *testing.T) {
	input := exampletest.File(t, "bo\t3701\t/c\nal\t5\t/\nbo\t100\t/a\nbo\t1900\t/b\nbo\t3701\t/d\nb\t-1\t/\n")
	exampletest.Expect(t, "al\t5\t5\t1\nb\t-1\t-1\t1\nbo\t100\t1900\t2\nbo\t3701\t3701\t2\n", build, input)
}
