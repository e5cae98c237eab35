package progress

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// screen returns the lines that a terminal shows for output.
func screen(output string) (lines []string) {
	for line := range strings.SplitSeq(output, "\n") {
		var shown []rune
		for pass := range strings.SplitSeq(line, "\r") {
			over := []rune(pass)
			shown = append(over, shown[min(len(over), len(shown)):]...)
		}
		lines = append(lines, strings.TrimRight(string(shown), " "))
	}
	return lines
}

func at(now time.Duration, stages ...engine.StageReport) engine.Report {
	r := engine.Report{Duration: now}
	for _, s := range stages {
		r.Stages = append(r.Stages, &s)
	}
	return r
}

var (
	quarter  = engine.StageReport{Name: "Lines → Map", Size: 400 << 20, Done: 100 << 20, InBytes: true}
	whole    = engine.StageReport{Name: "Lines → Map", Size: 400 << 20, Done: 400 << 20, InBytes: true, End: 4 * time.Second}
	sizeless = engine.StageReport{Name: "Lines → WriteText", Start: 4 * time.Second, Records: 3_000_000}
)

func TestBars(t *testing.T) {
	var out strings.Builder
	console := NewConsole(&out)
	d := Bars(console, func() int { return 80 })
	want := func(lines ...string) {
		t.Helper()
		if got := screen(out.String()); !slices.Equal(got, lines) {
			t.Fatalf("the screen shows\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
		}
	}
	const running = "1  Lines → Map            ███░░░░░░░░░░░  25%       100 MiB/s  3.0 s left"
	const finished = "1  Lines → Map            ██████████████ 100%       100 MiB/s  4.0 s"

	d.Update(at(time.Second / 2))
	want("   starting, 500 ms")
	d.Update(at(time.Second, quarter))
	want(running)
	fmt.Fprint(console, "a script ")
	d.Update(at(time.Second, quarter))
	want("a script")
	fmt.Fprintln(console, "speaks")
	d.Update(at(time.Second, quarter))
	want("a script speaks", running)
	d.Update(at(6*time.Second, whole, sizeless))
	want("a script speaks", finished, "2  Lines → WriteText               3M records  1.5M records/s  2.0 s")
	d.End(at(6*time.Second, whole, sizeless))
	want("a script speaks", finished, "")
}

func TestBarsNeverWrap(t *testing.T) {
	long := quarter
	long.Name, long.Done = strings.Repeat("Map → ", 40), 1<<20
	for width := 2; width < 200; width++ {
		var out strings.Builder
		Bars(NewConsole(&out), func() int { return width }).Update(at(time.Hour, whole, long))
		for _, line := range screen(out.String()) {
			if utf8.RuneCountInString(line) >= width {
				t.Fatalf("%q does not fit in %d columns", line, width)
			}
		}
	}
}

func TestLogThinsOut(t *testing.T) {
	var out strings.Builder
	d := Log(NewConsole(&out))
	for now := Interval; now <= 10*time.Minute; now += Interval {
		d.Update(at(now, quarter))
	}
	d.End(at(10*time.Minute, whole))
	lines := slices.Collect(strings.Lines(out.String()))
	if want := "[5.0 s] stage 1, Lines -> Map: 25%, 20 MiB/s, 15 s left\n"; lines[0] != want {
		t.Errorf("the first line is %q, want %q", lines[0], want)
	}
	if len(lines) < 10 || len(lines) > 20 || strings.Contains(out.String(), "\r") {
		t.Errorf("ten minutes gave %d lines:\n%s", len(lines), &out)
	}
}
