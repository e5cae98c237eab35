package main

import (
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestSample(t *testing.T) { exampletest.Expect(t, "1949\t96\n1950\t25\n", build, "sample") }

func TestHadoopsAnswer(t *testing.T) {
	exampletest.Expect(t, "1901\t317\n1902\t244\n", build, exampletest.RealData(t, "ncdc"))
}

func TestShortRecord(t *testing.T) {
	_, err := exampletest.Run(t, build, "sample", exampletest.File(t, "\nshort\n"))
	if err == nil || !strings.Contains(err.Error(), "input.txt:2: a weather record has at least 93 bytes") {
		t.Errorf("got %v", err)
	}
}
