package faro

import "github.com/faro-mapreduce/faro/internal/engine"

// A Report says what a job did.
type Report struct {
	Counters map[string]int64 // the job's own, from [Task.Count]
	Totals   Totals
	Checks   []CombinerCheck
}

// Totals are the counters that every job has, summed over its stages. They count
// records, unless the name says otherwise.
type Totals struct {
	MapInput       int64 // read from inputs
	Rejected       int64 // of those, skipped as bad
	MapOutput      int64 // sent to a shuffle
	CombineInput   int64
	CombineOutput  int64
	ShuffleBytes   int64
	Spills         int64 // times that sorted data went to disk
	SpilledRecords int64
	SpilledBytes   int64
	ReduceGroups   int64 // distinct keys
	ReduceInput    int64
	Output         int64
	BytesRead      int64
	BytesWritten   int64
}

// A CombinerCheck says how far a combiner was tested.
type CombinerCheck struct {
	Step         string // such as "Combine at main.go:12"
	Keys, Values int64
	Skipped      string // why nothing, or not everything, was
}

func newReport(r engine.Report) Report {
	report := Report{Counters: r.Counters, Totals: Totals(r.Totals)}
	for _, c := range r.CheckTotals() {
		report.Checks = append(report.Checks, CombinerCheck{c.String(), c.Keys, c.Values, c.Skipped})
	}
	return report
}
