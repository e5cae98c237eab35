// Package report tells people what a job did: in a summary, a plan, a page and JSON.
package report

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// A Run is all that is known about a job that has ended.
type Run struct {
	engine.Report
	Usage
	Sample int64  `json:"sample,omitempty"` // the records read from each input, if not all
	Output string `json:"-"`                // the job's OUTPUT
}

// Usage is what a job's process took. Zero means unknown.
type Usage struct {
	PeakMemory int64         `json:"peakMemory"`     // resident
	CPU        time.Duration `json:"cpuNanoseconds"` // with that of the programs it ran
	GC         time.Duration `json:"gcNanoseconds"`  // the garbage collector's part of CPU
}

const jsonStart = "{\n  \"faroReport\": "

// JSON returns the run and its findings.
func JSON(r Run) []byte {
	text, _ := json.MarshalIndent(struct { // numbers, strings and a time of today cannot fail
		Version int `json:"faroReport"`
		Run
		Findings []Finding `json:"findings"`
	}{1, r, Findings(r)}, "", "  ")
	return append(text, '\n')
}

// Recognize reports whether a file that starts with head is a report.
func Recognize(head []byte) bool {
	return bytes.HasPrefix(head, []byte(jsonStart)) || bytes.HasPrefix(head, []byte(htmlStart))
}

// length returns how long s ran. A stage that was abandoned has no end of its own.
func (r Run) length(s *engine.StageReport) time.Duration {
	if s.End == 0 {
		return r.Duration - s.Start
	}
	return s.End - s.Start
}

// busy returns the share of the job's threads that s kept busy.
func (r Run) busy(s *engine.StageReport) float64 {
	return min(ratio(busyTime(s), r.length(s)*time.Duration(r.Threads)), 1)
}

func busyTime(s *engine.StageReport) (sum time.Duration) {
	for _, span := range s.Timeline {
		sum += span.End - span.Start
	}
	return sum
}

// ratio returns a/b, or 0 for no b.
func ratio[N ~int | ~int64](a, b N) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}
