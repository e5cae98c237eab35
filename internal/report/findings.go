package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
)

// A Finding is something that held a job back.
type Finding struct {
	Title    string `json:"title"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice,omitempty"`
}

// Below these, times and counts say more about starting up than about the job.
const (
	shortestJob  = 100 * time.Millisecond
	fewestValues = 100_000
)

// Findings returns what held a job back. A job that has succeeded has at least
// one: if nothing else did, it was the work itself.
func Findings(r Run) []Finding {
	rules := []func(Run) []Finding{spills, overBudget, combining, unevenFiles}
	timed := r.Error == "" && r.Duration >= shortestJob // a failure cuts stages short at any point
	if timed {
		rules = slices.Concat([]func(Run) []Finding{idleThreads, betweenStages, waiting, garbage}, rules)
	}
	found := []Finding{}
	for _, rule := range rules {
		found = append(found, rule(r)...)
	}
	switch {
	case len(found) > 0 || r.Error != "":
		return found
	case !timed || len(r.Stages) == 0:
		return []Finding{{Title: "Nothing to speak of", Evidence: "The whole job took " + human.Duration(r.Duration) + "."}}
	}
	longest := slices.MaxFunc(r.Stages, func(a, b *engine.StageReport) int { return cmp.Compare(r.length(a), r.length(b)) })
	return []Finding{{
		"The work itself",
		fmt.Sprintf("%s took %s of the time, and its threads were busy for %s of that.",
			r.title(longest), human.Percent(ratio(r.length(longest), r.Duration)), human.Percent(r.busy(longest))),
		"Run with -cpuprofile to see which functions take the time, or use more cores.",
	}}
}

func (r Run) title(s *engine.StageReport) string {
	return fmt.Sprintf("Stage %d (%s)", slices.Index(r.Stages, s)+1, s.Name)
}

// idleThreads finds the stages in which idling cost a tenth of the whole job.
func idleThreads(r Run) (found []Finding) {
	for _, s := range r.Stages {
		busy := r.busy(s)
		if len(s.Timeline) == 0 || busy > 0.75 || ratio(r.length(s), r.Duration)*(1-busy) < 0.1 {
			continue
		}
		f := Finding{
			"Threads stood idle",
			fmt.Sprintf("%s kept %.1f of %s busy.", r.title(s), busy*float64(r.Threads), human.Of(r.Threads, "thread")),
			"Part of its work cannot be shared, such as one slow record or key, or writing one file in order. If the stage writes, try more -parts.",
		}
		if len(s.HotKeys) > 0 && ratio(s.HotKeys[0].Values, s.Totals.ReduceInput)*float64(r.Threads) > 1 {
			hot := s.HotKeys[0]
			f.Title = "One key had too much of the work"
			f.Evidence += fmt.Sprintf(" The key %s has %s of its values, and a key is reduced by one thread.", hot.Key, human.Percent(ratio(hot.Values, s.Totals.ReduceInput)))
			f.Advice = "Shrink its values before the shuffle with Combine or Fold, or filter the key out if it stands for a missing value."
		} else if s.Totals.BytesRead > 0 {
			f.Advice += " A compressed file or a pipe is read by one thread: give the input as several files, or uncompressed."
		}
		found = append(found, f)
	}
	return found
}

func betweenStages(r Run) []Finding {
	var before, after, inside time.Duration
	for _, s := range r.Stages {
		inside += r.length(s)
	}
	if n := len(r.Stages); n > 0 {
		before, after = r.Stages[0].Start, r.Duration-r.Stages[n-1].End
	}
	outside := r.Duration - inside
	if ratio(outside, r.Duration) < 0.3 || len(r.Stages) == 0 {
		return nil
	}
	f := Finding{Title: "Time went by outside the stages"}
	gap, when := outside-before-after, "between stages"
	f.Advice = "That is where spills are merged, combiners are checked, and the program's own code runs after Keep or Collect."
	switch max(before, after, gap) {
	case before:
		gap, when = before, "before the first stage"
		f.Advice = "That is where the program sets itself up and the inputs are listed. Fewer and larger files list faster."
	case after:
		gap, when = after, "after the last stage"
		f.Advice = "That is where the output is made durable and published. Fewer files, -compress or a faster disk shorten it."
	}
	f.Evidence = fmt.Sprintf("%s of the job's %s passed %s.", human.Duration(gap), human.Duration(r.Duration), when)
	return []Finding{f}
}

func waiting(r Run) []Finding {
	var busy time.Duration
	for _, s := range r.Stages {
		busy += busyTime(s)
	}
	if r.CPU == 0 || ratio(r.CPU, busy) > 0.6 || busy < r.Duration/2 {
		return nil
	}
	return []Finding{{
		"Threads were waiting, not computing",
		fmt.Sprintf("They were at work for %s in all, but used %s of CPU time.", human.Duration(busy), human.Duration(r.CPU)),
		"Unless other programs had the cores, they waited for storage or for a service. More -threads overlap such waits.",
	}}
}

func garbage(r Run) []Finding {
	share := min(ratio(r.GC, r.CPU), 1)
	if share < 0.2 {
		return nil
	}
	return []Finding{{
		"Garbage collection was costly",
		fmt.Sprintf("It took about %s of the CPU time.", human.Percent(share)),
		"Allocate less for each record; -cpuprofile shows who calls runtime.mallocgc. If the job holds a large table, give it more -memory.",
	}}
}

func spills(r Run) []Finding {
	t := r.Totals
	if t.Spills == 0 {
		return nil
	}
	return []Finding{{
		"The data did not fit in memory",
		fmt.Sprintf("With a budget of %s, %s went to disk in %s and took %s there.",
			human.Bytes(r.Memory), human.Of(t.SpilledRecords, "record"), human.Of(t.Spills, "spill"), human.Bytes(t.SpilledBytes)),
		"Raise -memory, emit only the fields that the reducer needs, or point -tmp at a faster disk.",
	}}
}

func overBudget(r Run) []Finding {
	if ratio(r.PeakMemory, r.Memory) < 1.1 {
		return nil
	}
	return []Finding{{
		"The process outgrew its budget",
		fmt.Sprintf("It held %s, against a budget of %s.", human.Bytes(r.PeakMemory), human.Bytes(r.Memory)),
		"faro cannot spill what the job's own code keeps. A kept string holds on to its whole block of input: Clone it.",
	}}
}

func combining(r Run) []Finding {
	t := r.Totals
	switch {
	case t.CombineInput >= fewestValues && ratio(t.CombineOutput, t.CombineInput) > 0.8:
		return []Finding{{
			"Combining saved little",
			fmt.Sprintf("Of %s, %s still had to be shuffled.", human.Of(t.CombineInput, "record"), human.Count(t.CombineOutput)),
			"Few keys repeat within the combiner's table. If they repeat further apart, more -memory makes the table larger.",
		}}
	case t.CombineInput == 0 && t.ReduceInput >= fewestValues && ratio(t.ReduceInput, t.ReduceGroups) >= 20:
		return []Finding{{
			"Every value was shuffled",
			fmt.Sprintf("The reducers read %s for only %s.", human.Of(t.ReduceInput, "value"), human.Of(t.ReduceGroups, "key")),
			"If a key's result can be built from partial results, as a sum or a maximum can, use Combine, Fold or package agg.",
		}}
	}
	return nil
}

func unevenFiles(r Run) []Finding {
	if len(r.Files) < 4 {
		return nil
	}
	largest := slices.MaxFunc(r.Files, func(a, b engine.FileReport) int { return cmp.Compare(a.Size, b.Size) })
	share := ratio(largest.Size, r.Totals.BytesWritten)
	if largest.Size < 16<<20 || share*float64(len(r.Files)) < 3 {
		return nil
	}
	return []Finding{{
		"The output files are uneven",
		fmt.Sprintf("%s holds %s of the bytes in %s.", largest.Path, human.Percent(share), human.Of(len(r.Files), "file")),
		"A file is written by one thread at a time, and a key goes to one file. A finer key, or a Sort, evens them out.",
	}}
}
