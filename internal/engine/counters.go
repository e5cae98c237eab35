package engine

import (
	"fmt"
	"strings"
)

// Limits on users' counters, which are all held in memory.
const (
	MaxCounters    = 1000
	MaxCounterName = 200
)

// Totals are the engine's own counters.
type Totals struct {
	MapInput       int64 `json:"mapInputRecords"`
	Rejected       int64 `json:"rejectedRecords"`
	MapOutput      int64 `json:"mapOutputRecords"`
	CombineInput   int64 `json:"combineInputRecords"`
	CombineOutput  int64 `json:"combineOutputRecords"`
	ShuffleBytes   int64 `json:"shuffleBytes"`
	Spills         int64 `json:"spills"`
	SpilledRecords int64 `json:"spilledRecords"`
	SpilledBytes   int64 `json:"spilledBytes"`
	ReduceGroups   int64 `json:"reduceInputGroups"`
	ReduceInput    int64 `json:"reduceInputRecords"`
	Output         int64 `json:"outputRecords"`
	BytesRead      int64 `json:"bytesRead"`
	BytesWritten   int64 `json:"bytesWritten"`
}

// A Total is one of the Totals, under Hadoop's name for it where there is one.
type Total struct {
	Name  string
	Value *int64
}

// List returns the totals in the order of a record's way.
func (t *Totals) List() []Total {
	return []Total{
		{"Bytes read", &t.BytesRead},
		{"Map input records", &t.MapInput},
		{"Rejected records", &t.Rejected},
		{"Map output records", &t.MapOutput},
		{"Combine input records", &t.CombineInput},
		{"Combine output records", &t.CombineOutput},
		{"Reduce shuffle bytes", &t.ShuffleBytes},
		{"Spills", &t.Spills},
		{"Spilled records", &t.SpilledRecords},
		{"Spilled bytes", &t.SpilledBytes},
		{"Reduce input groups", &t.ReduceGroups},
		{"Reduce input records", &t.ReduceInput},
		{"Output records", &t.Output},
		{"Bytes written", &t.BytesWritten},
	}
}

// Add adds other to t.
func (t *Totals) Add(other Totals) {
	others := other.List()
	for i, total := range t.List() {
		*total.Value += *others[i].Value
	}
}

// counters are a task's counts by name.
type counters struct {
	byName  map[string]*int64
	last    string
	lastSum *int64
	journal []count // of the current record, if it may yet be rejected
}

type count struct {
	sum *int64
	n   int64
}

// Count adds n to the user's counter of that name.
func (s *Step) Count(name string, n int64) {
	if s.Muted {
		return
	}
	c := &s.counters
	if c.lastSum == nil || name != c.last {
		sum := c.byName[name]
		if sum == nil {
			if err := checkCounter(name, len(c.byName)); err != nil {
				s.Abort(err)
			}
			if c.byName == nil {
				c.byName = map[string]*int64{}
			}
			sum = new(int64)
			c.byName[strings.Clone(name)] = sum
		}
		c.last, c.lastSum = name, sum
	}
	*c.lastSum += n
	if s.guarding {
		c.journal = append(c.journal, count{c.lastSum, n})
		s.holdBack(0)
	}
}

// checkCounter reports whether a counter can join so many others.
func checkCounter(name string, others int) error {
	if len(name) > MaxCounterName {
		return fmt.Errorf("counter %s: its name is over the limit of %d bytes", Quote(name), MaxCounterName)
	}
	if others >= MaxCounters {
		return fmt.Errorf("counter %s: a job can have %d counters; to count by a name from the data, emit it as a key", Quote(name), MaxCounters)
	}
	return nil
}

// Counter returns a user's counter, summed over the stages that have run.
func (j *Job) Counter(name string) int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.report.Counters[name]
}
