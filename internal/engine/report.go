package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Report is what a job has done so far. Times are from its start.
type Report struct {
	Name     string           `json:"name"`
	Start    time.Time        `json:"start"`
	Duration time.Duration    `json:"nanoseconds"`
	Error    string           `json:"error,omitempty"`
	Cluster  bool             `json:"cluster,omitempty"` // Threads are its slots, and Memory is for each
	Threads  int              `json:"threads"`
	Memory   int64            `json:"memoryBudget"`
	Totals   Totals           `json:"totals"`
	Counters map[string]int64 `json:"counters"`
	Graph    []NodeReport     `json:"graph"`
	Stages   []*StageReport   `json:"stages"`
	Checks   []CheckReport    `json:"combinerChecks"`
	Files    []FileReport     `json:"files"`
}

// A NodeReport is a node of the graph, as one plan ran it. A node's inputs come
// before it in the report's list, and it names them by their place there.
type NodeReport struct {
	Label
	Kind   string `json:"kind"` // "source", "step", "sink" or "gather", which reads sinks
	Detail string `json:"detail,omitempty"`
	Inputs []int  `json:"inputs"`
}

// A StageReport describes one stage.
type StageReport struct {
	Name     string        `json:"name"`
	Resumed  bool          `json:"resumed,omitempty"` // its results come from an earlier run
	Root     int           `json:"root"`              // in the graph
	Start    time.Duration `json:"start"`
	End      time.Duration `json:"end"`     // zero while it runs
	Size     int64         `json:"size"`    // of the work; zero if unknown
	InBytes  bool          `json:"inBytes"` // Size and Done are bytes
	Done     int64         `json:"done"`
	Records  int64         `json:"records"` // read so far
	Totals   Totals        `json:"totals"`  // spills count in the stage that reads them
	Timeline []Span        `json:"timeline"`
	HotKeys  []HotKey      `json:"hotKeys"` // the largest groups read, after combining
}

// A Span is a time in which a worker was busy.
type Span struct {
	Worker int           `json:"worker"`
	Start  time.Duration `json:"start"`
	End    time.Duration `json:"end"`
}

// A HotKey is a key and the number of its values.
type HotKey struct {
	Key    string `json:"key"`
	Values int64  `json:"values"`
}

// A CheckReport says how far a combiner was checked.
type CheckReport struct {
	Label
	Keys    int64  `json:"keys"`
	Values  int64  `json:"values"`
	Full    bool   `json:"full"`              // every key was checked
	Skipped string `json:"skipped,omitempty"` // why something was not
	Failed  bool   `json:"failed"`
}

// A FileReport is an output file.
type FileReport struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// Report returns a copy of the job's report. Any goroutine may call it.
func (j *Job) Report() Report {
	j.mu.Lock()
	defer j.mu.Unlock()
	r := j.report
	r.Duration = cmp.Or(r.Duration, time.Since(r.Start))
	r.Counters, r.Files, r.Stages = maps.Clone(r.Counters), slices.Clip(r.Files), slices.Clone(r.Stages)
	for i, s := range r.Stages {
		r.Stages[i] = new(*s)
	}
	if j.active != nil {
		last := r.Stages[len(r.Stages)-1]
		last.Done, last.Records = j.active.done.Load(), j.active.records.Load()
	}
	return r
}

// explain adds a plan to the report's graph.
func (j *Job) explain(plan []*node) {
	j.mu.Lock()
	defer j.mu.Unlock()
	kinds := [...]string{stepRole: "step", sourceRole: "source", gatherRole: "gather", sinkRole: "sink"}
	for _, n := range plan {
		n.id = len(j.report.Graph)
		r := NodeReport{Label: n.label, Kind: kinds[n.role], Detail: n.detail}
		for _, e := range n.inputs {
			r.Inputs = append(r.Inputs, e.from.id)
		}
		j.report.Graph = append(j.report.Graph, r)
	}
}

func (j *Job) beginStage(s *stage, size int64) {
	name := s.root.label.Op
	for n := s.root; len(n.readers) > 0 && n.role != sinkRole; {
		if n = n.readers[0]; n.role != sinkRole || len(n.readers) == 0 { // a shuffle is named by the next stage
			name += " → " + n.label.Op
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	s.report = &StageReport{Name: name, Root: s.root.id, Start: time.Since(j.report.Start), Size: size, Resumed: s.resumed}
	s.report.InBytes = s.root.role == gatherRole || s.root.readsFiles && j.Config.Sample == 0
	j.report.Stages, j.active = append(j.report.Stages, s.report), s
}

func (j *Job) endStage(s *stage) {
	j.mu.Lock()
	defer j.mu.Unlock()
	s.report.End, s.report.Done, j.active = time.Since(j.report.Start), s.done.Load(), nil
	s.report.Records = s.records.Load()
}

// addTask adds what a finished task has counted.
func (j *Job) addTask(t *Task) error {
	stage := t.stage.report
	if stage == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.report.Totals.Add(t.Totals)
	stage.Totals.Add(t.Totals)
	stage.Timeline = append(stage.Timeline, t.busy...)
	hot := slices.Concat(stage.HotKeys, t.hotKeys)
	slices.SortStableFunc(hot, func(a, b HotKey) int { return cmp.Compare(b.Values, a.Values) })
	stage.HotKeys = hot[:min(len(hot), shuffle.HotGroups)]
	for name, sum := range t.counters.byName {
		if _, known := j.report.Counters[name]; !known {
			if *sum == 0 && t.skipping {
				continue // only rejected records touched it
			}
			if err := checkCounter(name, len(j.report.Counters)); err != nil {
				return err
			}
		}
		j.report.Counters[name] += *sum
	}
	return nil
}

// AddCheck records the outcome of a combiner check.
func (j *Job) AddCheck(c CheckReport) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.report.Checks = append(j.report.Checks, c)
}

// CheckTotals returns one entry for each combiner, with those of its tasks and of
// a loop's rounds added up.
func (r Report) CheckTotals() (totals []CheckReport) {
	for _, c := range r.Checks {
		i := slices.IndexFunc(totals, func(t CheckReport) bool { return t.Label == c.Label })
		if i < 0 {
			totals = append(totals, c)
			continue
		}
		t := &totals[i]
		t.Keys, t.Values = t.Keys+c.Keys, t.Values+c.Values
		t.Skipped, t.Failed = cmp.Or(t.Skipped, c.Skipped), t.Failed || c.Failed
	}
	return totals
}

func (j *Job) addFile(f FileReport) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.report.Totals.BytesWritten += f.Size
	j.report.Files = append(j.report.Files, f)
}

// noteBusy adds the time since start to the task's timeline. Short gaps are
// closed up, so that the timeline stays small.
func (t *Task) noteBusy(start time.Time) {
	began := t.Job().report.Start
	span := Span{t.worker, start.Sub(began), time.Since(began)}
	if n := len(t.busy); n > 0 && span.Start-t.busy[n-1].End < (span.End-t.stage.report.Start)/500 {
		t.busy[n-1].End = span.End
		return
	}
	t.busy = append(t.busy, span)
}
