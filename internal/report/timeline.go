package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
)

// timelineSteps is the resolution of the timeline, and so bounds its size.
const timelineSteps = 1000

// A block is a stretch of one thread's work, in steps.
type block struct{ stage, from, to int }

// drawTimeline draws a lane for each thread, with its tasks in their stages' colours.
func (r Run) drawTimeline() markup {
	lanes := r.lanes()
	if len(lanes) == 0 {
		return ""
	}
	height := min(max(240/len(lanes), 3), 22)
	labelEvery := (16 + height - 1) / height
	body := each(lanes, func(thread int, lane []block) markup {
		label := ""
		if thread%labelEvery == 0 {
			label = "thread " + strconv.Itoa(thread+1)
		}
		return h(`<div class="lane" style="height:%dpx"><span>%s</span>%s</div>`, height, label, each(lane, func(_ int, b block) markup {
			s := r.Stages[b.stage]
			var name string
			if height >= 16 && b.to-b.from >= timelineSteps/10 {
				name = s.Name
			}
			return h(`<i class="%s" style="left:%.1f%%;width:%.1f%%" title="%d %s, %s">%s</i>`, colourOf(b.stage),
				100*ratio(b.from, timelineSteps), 100*ratio(b.to-b.from, timelineSteps), b.stage+1, s.Name, human.Duration(r.length(s)), name)
		}))
	})
	axis := each(ticks(r.Duration), func(_ int, t time.Duration) markup {
		return h(`<span style="left:%.1f%%">%s</span>`, 100*ratio(t, r.Duration), tickLabel(t))
	})
	return h(`<div class="timeline">%s<div class="axis">%s</div></div>`, body, axis)
}

func (r Run) lanes() (lanes [][]block) {
	step := func(t time.Duration) int { return int(min(ratio(t, r.Duration), 1) * (timelineSteps - 1)) }
	for stage, s := range r.Stages {
		spans := slices.SortedFunc(slices.Values(s.Timeline), func(a, b engine.Span) int { return cmp.Compare(a.Start, b.Start) })
		for _, span := range spans {
			for len(lanes) < max(span.Worker+1, r.Threads) {
				lanes = append(lanes, nil)
			}
			lane, b := lanes[span.Worker], block{stage, step(span.Start), step(span.End) + 1}
			if n := len(lane); n > 0 && (b.to <= lane[n-1].to || b.stage == lane[n-1].stage && b.from <= lane[n-1].to) {
				lane[n-1].to = max(lane[n-1].to, b.to)
			} else {
				lanes[span.Worker] = append(lane, b)
			}
		}
	}
	return lanes
}

// ticks returns a few round times within total.
func ticks(total time.Duration) (times []time.Duration) {
	unit := time.Microsecond
	for _, larger := range []time.Duration{time.Minute, time.Hour} {
		if total >= 4*larger {
			unit = larger
		}
	}
	step := unit * time.Duration(math.Pow10(int(math.Log10(max(ratio(total, unit)/4, 1)))))
	switch n := total / step; {
	case n >= 16:
		step *= 5
	case n >= 8:
		step *= 2
	}
	for t := time.Duration(0); t < total-total/12; t += step {
		times = append(times, t)
	}
	return times
}

func tickLabel(t time.Duration) string {
	switch {
	case t == 0:
		return "0"
	case t%time.Hour == 0:
		return fmt.Sprintf("%d h", t/time.Hour)
	case t%time.Minute == 0:
		return fmt.Sprintf("%d min", t/time.Minute)
	case t >= time.Second:
		return fmt.Sprintf("%g s", ratio(t, time.Second))
	}
	return fmt.Sprintf("%g ms", ratio(t, time.Millisecond))
}
