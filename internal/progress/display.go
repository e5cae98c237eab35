package progress

import (
	"fmt"
	"strings"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
)

// Interval is how often a Display wants a report.
const Interval = 100 * time.Millisecond

// A log gets its first line after logFirst. The lines then thin out, to one in
// logLongest.
const (
	logFirst   = 5 * time.Second
	logLongest = time.Minute
)

// A Display shows one job. It is for one goroutine at a time.
type Display struct {
	console  *Console
	width    func() int    // nil for a log
	finished int           // stages that have their last line
	logged   time.Duration // when the log got its latest line
}

// Bars returns a display for a terminal: a bar for each stage.
func Bars(c *Console, width func() int) *Display { return &Display{console: c, width: width} }

// Log returns a display for a file or pipe: a plain line now and then.
func Log(c *Console) *Display { return &Display{console: c} }

// Update shows the job's state.
func (d *Display) Update(r engine.Report) {
	if d.width == nil {
		if r.Duration-d.logged >= min(max(d.logged/2, logFirst), logLongest) {
			d.logged = r.Duration
			fmt.Fprintln(d.console, logLine(r))
		}
		return
	}
	d.finishBars(r)
	if d.finished < len(r.Stages) {
		d.console.show(d.bar(r, d.finished))
	} else {
		d.console.show(human.Fit(fmt.Sprintf("   %s, %s", between(r), human.Duration(r.Duration)), d.width()-1))
	}
}

// End shows the job's last state.
func (d *Display) End(r engine.Report) {
	if d.width != nil {
		d.finishBars(r)
		d.console.show("")
	}
}

func (d *Display) finishBars(r engine.Report) {
	for ; d.finished < len(r.Stages) && r.Stages[d.finished].End > 0; d.finished++ {
		fmt.Fprintln(d.console, d.bar(r, d.finished))
	}
}

// between says what a job does while no stage runs.
func between(r engine.Report) string {
	if len(r.Stages) == 0 {
		return "starting"
	}
	return fmt.Sprintf("finishing stage %d", len(r.Stages))
}

func logLine(r engine.Report) string {
	line := fmt.Sprintf("[%s] ", human.Duration(r.Duration))
	n := len(r.Stages)
	if n == 0 || r.Stages[n-1].End > 0 {
		return line + between(r)
	}
	s := measure(r.Stages[n-1], r.Duration)
	line += fmt.Sprintf("stage %d, %s: ", n, strings.ReplaceAll(s.name, "→", "->"))
	if s.share >= 0 {
		line += s.percent() + ", "
	}
	if s.rate != "" {
		line += s.rate + ", "
	}
	return line + s.time
}

// bar draws a stage in less than the screen's width, as a full line would wrap.
//
//	1  Lines → Map   ━━━━━━━━━━━━━──────  68%  1.2 GiB/s  3.0 s left
func (d *Display) bar(r engine.Report, stage int) string {
	const figuresWidth = 43
	s, width := measure(r.Stages[stage], r.Duration), d.width()-1
	room := max(min(width-figuresWidth, 72), 12)
	nameWidth := room * 5 / 8
	cells := room - nameWidth

	middle := fmt.Sprintf("%*s", cells+5, human.Round(float64(r.Stages[stage].Records))+" records")
	if s.share >= 0 {
		full := int(s.share * float64(cells))
		middle = fmt.Sprintf("%s%s %4s", strings.Repeat("█", full), strings.Repeat("░", cells-full), s.percent())
	}
	return human.Fit(fmt.Sprintf("%-2d %-*s %s %15s  %s", stage+1, nameWidth, human.Fit(s.name, nameWidth), middle, s.rate, s.time), width)
}

// A status is a stage's progress in words.
type status struct {
	name, rate, time string
	share            float64 // negative if unknown
}

func (s status) percent() string { return fmt.Sprintf("%d%%", int(100*s.share)) }

func measure(stage *engine.StageReport, now time.Duration) status {
	if stage.End > 0 {
		now = stage.End
	}
	elapsed := max(now-stage.Start, time.Microsecond)
	s := status{
		name:  human.Text(stage.Name),
		time:  human.Duration(elapsed),
		share: -1,
	}
	if stage.Records > 0 || stage.Size == 0 { // kept records are not counted again
		s.rate = human.Round(float64(stage.Records)/elapsed.Seconds()) + " records/s"
	}
	if stage.Resumed {
		s.rate, s.share = "resumed", 1
	}
	if stage.Size == 0 || stage.Resumed {
		return s
	}
	s.share = min(float64(stage.Done)/float64(stage.Size), 1)
	if stage.InBytes {
		s.rate = human.Bytes(int64(float64(stage.Done)/elapsed.Seconds())) + "/s"
	}
	if left := elapsed.Seconds() * (1 - s.share) / s.share; stage.End == 0 && s.share < 1 && left < 1000*3600 {
		s.time = human.Duration(time.Duration(left*float64(time.Second))) + " left"
	}
	return s
}
