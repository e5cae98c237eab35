package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

const sample = "../maxtemp/sample"

func TestSample(t *testing.T) { exampletest.Expect(t, "1949\t35\n1950\t14\n", build, sample) }

func TestRealRecords(t *testing.T) {
	want := fmt.Sprintf("1901\t%v\n1902\t%v\n", 306529.0/6564, 142195.0/6565)
	exampletest.Expect(t, want, build, exampletest.RealData(t, "ncdc"))
}

func TestNaiveIsStopped(t *testing.T) {
	*naive = true
	defer func() { *naive = false }()
	_, err := exampletest.Run(t, build, sample+"/1950-*")
	if err == nil || !strings.Contains(err.Error(), `the combiner changes the answer for key "1950"`) {
		t.Errorf("got %v", err)
	}
}
