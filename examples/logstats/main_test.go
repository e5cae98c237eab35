package main

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro/examples/internal/exampletest"
)

func TestAgainstSortedLatencies(t *testing.T) {
	r, start := rand.New(rand.NewPCG(1, 2)), time.Date(2024, 10, 10, 23, 0, 0, 0, time.UTC)
	latencies, failures := map[string][]float64{}, map[string]int{}
	var input strings.Builder
	for range 6000 {
		path, hour := fmt.Sprint("/page", r.IntN(3)), start.Add(time.Duration(r.IntN(2))*time.Hour)
		when := hour.Add(time.Duration(r.IntN(3600)) * time.Second).In(time.FixedZone("", 1800*(r.IntN(20)-10)))
		status, latency := []int{200, 304, 404, 499, 500, 503}[r.IntN(6)], math.Exp(r.NormFloat64())/10
		fmt.Fprintf(&input, "192.0.2.1 - - [%s] \"GET %s?q=%d HTTP/1.1\" %d 17 \"-\" \"Some Agent\" %v\n",
			when.Format("02/Jan/2006:15:04:05 -0700"), path, r.IntN(9), status, latency)
		key := path + "\t" + hour.Format(time.RFC3339)
		latencies[key] = append(latencies[key], latency)
		failures[key] += status / 500
	}
	text, err := exampletest.Run(t, build, exampletest.File(t, input.String()))
	lines := slices.Collect(strings.Lines(text))
	if err != nil || len(lines) != len(latencies) {
		t.Fatalf("got %q, %v", text, err)
	}

	for i, key := range slices.Sorted(maps.Keys(latencies)) {
		sorted := slices.Sorted(slices.Values(latencies[key]))
		var got [3]float64
		format := fmt.Sprintf("%s\t%d\t%d\t", key, len(sorted), failures[key]) + "%g\t%g\t%g\n"
		if _, err := fmt.Sscanf(lines[i], format, &got[0], &got[1], &got[2]); err != nil {
			t.Fatalf("got %q, want %q", lines[i], format)
		}
		for j, q := range []float64{0.5, 0.95, 0.99} {
			at := int(q * float64(len(sorted)-1))
			if got[j] < 0.989*sorted[at] || got[j] > 1.011*sorted[at+1] {
				t.Errorf("%s: quantile %v is %v, want %v to %v", key, q, got[j], sorted[at], sorted[at+1])
			}
		}
	}
}

const prefix = "192.0.2.1 - - [10/Oct/2024:13:55:36 -0700] "

func TestOddRequests(t *testing.T) {
	input := prefix + `"\x16\x03\x01" 400 0 0.000` + "\n" + prefix + `"GET /a\"b HTTP/1.0" 502 - 1500` + " \n \n"
	exampletest.Expect(t, "-\t2024-10-10T20:00:00Z\t1\t0\t0\t0\t0\n"+"/a\\\"b\t2024-10-10T20:00:00Z\t1\t1\t1500\t1500\t1500\n",
		build, exampletest.File(t, input))
}

func TestBadLines(t *testing.T) {
	for _, line := range []string{
		"not a log", prefix + `"GET / HTTP/1.1" 200 2326`, prefix + `"GET / HTTP/1.1" 200 2326 "-" "Some Agent"`,
		prefix + `"GET / HTTP/1.1" 200 2326 NaN`,
	} {
		if _, err := exampletest.Run(t, build, exampletest.File(t, line)); err == nil || !strings.Contains(err.Error(), "input.txt:1") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
