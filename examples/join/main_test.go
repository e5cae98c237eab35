package main

import (
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestJoin(t *testing.T) {
	left := exampletest.File(t, "k\tz\t1\nlonely\tx\na\t\nk\ty\t2\n")
	right := exampletest.File(t, "k\tq\nalone\tx\nk\tp\na\tr\ts\n")
	exampletest.Expect(t, "a\t\tr\ts\nk\tz\t1\tq\nk\tz\t1\tp\nk\ty\t2\tq\nk\ty\t2\tp\n", build, left, right)
}
