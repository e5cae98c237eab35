package report

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
)

const second = time.Second

func node(kind, op string, inputs ...int) engine.NodeReport {
	return engine.NodeReport{Label: engine.Label{Op: op, Site: "main.go:7"}, Kind: kind, Inputs: inputs}
}

func both(from, to time.Duration) []engine.Span {
	return []engine.Span{{Worker: 0, Start: from, End: to}, {Worker: 1, Start: from, End: to}}
}

// healthy returns a run that nothing held back.
func healthy() Run {
	r := Run{Usage: Usage{PeakMemory: 40 << 20, CPU: 19 * second, GC: second}, Report: engine.Report{
		Name: "Word count", Duration: 10 * second, Threads: 2, Memory: 64 << 20,
		Totals:   engine.Totals{MapInput: 500_000, CombineInput: 4_000_000, CombineOutput: 200_000, ReduceGroups: 100_000, ReduceInput: 200_000},
		Counters: map[string]int64{"Empty lines": 12},
		Graph: []engine.NodeReport{
			node("source", "Lines"), node("step", "Map", 0), node("sink", "Combine", 1), node("gather", "Reduce", 2),
			node("sink", "WriteText", 3), node("step", "Filter", 1), node("sink", "WriteText", 5),
		},
		Stages: []*engine.StageReport{
			{Name: "Lines → Map", End: 6 * second, Timeline: both(0, 6*second), Totals: engine.Totals{BytesRead: 1 << 30}},
			{Name: "Reduce → WriteText", Root: 3, Start: 6 * second, End: 10 * second, Timeline: both(6*second, 10*second), Totals: engine.Totals{ReduceInput: 200_000}},
		},
		Checks: []engine.CheckReport{{Label: engine.Label{Op: "Combine", Site: "main.go:7"}, Keys: 24, Values: 900}},
	}}
	r.Graph[0].Detail, r.Graph[4].Detail, r.Graph[6].Detail = "in.txt", "out/counts", "out/rare"
	return r
}

func TestFindings(t *testing.T) {
	for _, c := range []struct {
		title, says string
		change      func(r *Run)
	}{
		{"The work itself", "Stage 1 (Lines → Map) took 60%", func(*Run) {}},
		{"Nothing to speak of", "20 ms", func(r *Run) { r.Duration = second / 50 }},
		{"Threads stood idle", "kept 1.0 of 2 threads busy. Part of", func(r *Run) { r.Stages[1].Timeline = r.Stages[1].Timeline[:1] }},
		{"Threads stood idle", "compressed", func(r *Run) { r.Stages[0].Timeline = r.Stages[0].Timeline[:1] }},
		{"One key had too much of the work", `"guest" has 75%`, func(r *Run) {
			r.Stages[1].Timeline, r.Stages[1].HotKeys = r.Stages[1].Timeline[:1], []engine.HotKey{{Key: `"guest"`, Values: 150_000}}
		}},
		{"Time went by outside the stages", "10 s of the job's 20 s passed after the last stage", func(r *Run) { r.Duration *= 2 }},
		{"Time went by outside the stages", "5.0 s of the job's 10 s passed before the first stage", func(r *Run) { r.Stages[0].Start = 5 * second }},
		{"Time went by outside the stages", "4.0 s of the job's 10 s passed between stages", func(r *Run) { r.Stages[0].End = 2 * second }},
		{"Threads were waiting, not computing", "20 s in all, but used 8.0 s", func(r *Run) { r.CPU = 8 * second }},
		{"Garbage collection was costly", "50%", func(r *Run) { r.GC = r.CPU / 2 }},
		{"The data did not fit in memory", "3 spills", func(r *Run) { r.Totals.Spills = 3 }},
		{"The process outgrew its budget", "200 MiB", func(r *Run) { r.PeakMemory = 200 << 20 }},
		{"Combining saved little", "3,900,000", func(r *Run) { r.Totals.CombineOutput = 3_900_000 }},
		{"Every value was shuffled", "only 10 keys", func(r *Run) { r.Totals.CombineInput, r.Totals.ReduceGroups = 0, 10 }},
		{"The output files are uneven", "big holds >99%", func(r *Run) {
			r.Files, r.Totals.BytesWritten = []engine.FileReport{{}, {Path: "big", Size: 1 << 30}, {Size: 1}, {}}, 1<<30+1
		}},
	} {
		r := healthy()
		c.change(&r)
		if f := Findings(r); len(f) != 1 || f[0].Title != c.title || !strings.Contains(f[0].Evidence+" "+f[0].Advice, c.says) {
			t.Errorf("want only %q, with %q; got %q", c.title, c.says, f)
		}
	}

	failed := healthy()
	failed.Error, failed.Stages[1].Timeline = "a bad record", nil
	if f := Findings(failed); len(f) > 0 {
		t.Errorf("a stage that a failure cut short is blamed: %q", f)
	}
}

func TestSummary(t *testing.T) {
	r := healthy()
	r.Checks = append(r.Checks, r.Checks[0], engine.CheckReport{Label: engine.Label{Op: "Fold"}, Skipped: "a sketch"})
	r.Counters["\x1b[2J"], r.Sample, r.Stages[0].Resumed = -1, 1000, true
	r.Totals.Rejected = 1
	const want = `Word count: done in 10 s, with at most 40 MiB of memory
  Map input records         500,000
  Rejected records                1
  Combine input records   4,000,000
  Combine output records    200,000
  Reduce input groups       100,000
  Reduce input records      200,000
  Output records                  0
Counters
  \x1b[2J                        -1
  Empty lines                    12
Combining kept 3,800,000 records (95%) out of the shuffle.
Combine at main.go:7: passed its check on a sample of 48 keys.
Fold: not checked (a sketch).
Skipped 1 bad record; see the output's _rejected.
Resumed 1 of 2 stages from an earlier run.
This was a sample: at most 1,000 records of each input.
`
	if got := Summary(r); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPlan(t *testing.T) {
	const want = `Word count: 2 stages on 2 threads, within 64 MiB

Stage 1
  Lines        main.go:7  reads in.txt
  Map          main.go:7
  ├ Combine    main.go:7  shuffles to stage 2
  └ Filter     main.go:7
    WriteText  main.go:7  writes out/rare

Stage 2
  Reduce       main.go:7
  WriteText    main.go:7  writes out/counts
`
	if got := Plan(healthy().Report); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestJSONHasEveryFact(t *testing.T) {
	var got struct {
		Run
		Findings []Finding
	}
	text := JSON(healthy())
	if err := json.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got.Run, healthy()) || !slices.Equal(got.Findings, Findings(healthy())) {
		t.Errorf("read back as %+v", got)
	}
	if !Recognize(text) || !Recognize(HTML(healthy())) || Recognize([]byte(`{"name": 1}`)) {
		t.Error("reports are not told from other files")
	}
}

func TestPageKeepsTextAsText(t *testing.T) {
	const text = `"'><b id=x>%s&`
	label := engine.Label{Op: text, Site: text}
	r := healthy()
	r.Name, r.Counters, r.Files = text, map[string]int64{text: 1}, []engine.FileReport{{Path: text}}
	r.Graph[0].Label, r.Graph[0].Detail, r.Checks[0].Label, r.Checks[0].Skipped = label, text, label, text
	r.Stages[1].Name, r.Stages[1].HotKeys, r.Stages[1].Timeline = text, []engine.HotKey{{Key: text, Values: 150_000}}, both(6*second, 7*second)
	for _, r.Error = range []string{"", text} {
		page := string(HTML(r))
		if strings.Contains(page, "<b id") || strings.Contains(page, `"'>`) || strings.Contains(page, "%!") {
			t.Errorf("text became markup:\n%s", page)
		}
		if n := strings.Count(page, "&#34;&#39;&gt;&lt;b id=x&gt;%s&amp;"); n < 12 {
			t.Errorf("the text is shown only %d times", n)
		}
	}
}

func TestPageOfAnyRun(t *testing.T) {
	huge := healthy()
	huge.Duration, huge.Stages = 5000*second, nil
	for i := range 5000 {
		start := time.Duration(i) * second
		huge.Stages = append(huge.Stages, &engine.StageReport{Name: "Map", Start: start, End: start + second, Timeline: both(start, start+second)})
		huge.Graph = append(huge.Graph, node("step", "Map", i))
		huge.Files = append(huge.Files, engine.FileReport{Path: fmt.Sprint(i)})
	}
	abandoned := healthy()
	abandoned.Error, abandoned.Stages[1].End = "stopped", 0
	for name, r := range map[string]Run{"empty": {}, "huge": huge, "abandoned": abandoned} {
		page := string(HTML(r))
		for _, flaw := range []string{"NaN", "+Inf", "%!", ">-"} {
			if strings.Contains(page, flaw) {
				t.Errorf("the %s run's page holds %q", name, flaw)
			}
		}
		if len(page) > 300<<10 {
			t.Errorf("the %s run's page takes %d bytes", name, len(page))
		}
	}
}

func TestLayout(t *testing.T) {
	nodes := slices.Concat(healthy().Graph, []engine.NodeReport{node("source", "Lines"), node("step", "Union", 3, 7, 0)})
	cells := newGraph(nodes).layout()
	for i, n := range nodes {
		if slices.Index(cells, cells[i]) != i {
			t.Errorf("two nodes are at %v", cells[i])
		}
		for _, input := range n.Inputs {
			if cells[input].column >= cells[i].column {
				t.Errorf("node %d is not to the right of its input %d: %v", i, input, cells)
			}
		}
	}
}

func TestTicks(t *testing.T) {
	for total := time.Millisecond; total < 1000*time.Hour; total += total / 7 {
		if n := len(ticks(total)); n < 3 || n > 9 {
			t.Errorf("%v has %d ticks", total, n)
		}
	}
}
