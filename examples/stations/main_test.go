package main

import (
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestStations(t *testing.T) {
	input := exampletest.File(t, "Oslo;-3.5\nLima;20\nNuuk;-0.1\nNuuk;0\nNuuk;0\n\nOslo;12.3\nOslo;0.4\n")
	exampletest.Expect(t, "Lima\t20.0\t20.0\t20.0\nNuuk\t-0.1\t0.0\t0.0\nOslo\t-3.5\t3.1\t12.3\n", build, input)
}
