package report

import (
	"cmp"
	_ "embed" // for the style sheet
	"slices"
	"strings"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
)

//go:embed page.css
var style markup

const htmlStart = "<!doctype html>\n<!-- faro report -->\n"

// The most that a page lists, so that it stays small for a job of any size.
const (
	mostStages = 20
	mostKeys   = 8
	mostFiles  = 8
)

// HTML returns a page that needs no other file and runs no script.
func HTML(r Run) []byte {
	return []byte(h(htmlStart+`<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · faro</title>
<style>
%s</style>
<main>
%s%s%s%s%s%s<div class="columns">
%s%s%s%s</div>
</main>
</html>
`, r.Name, style, r.header(), r.tiles(),
		section("What held it back", r.findingList()),
		section("Graph", r.drawGraph()),
		section("Timeline", r.drawTimeline()),
		section("Stages", r.stageTable()),
		section("Counters", r.counterTable()),
		section("Combiner check", r.checkList()),
		section("Hottest keys", r.keyTable()),
		section("Output partitions", r.fileTable()),
	))
}

func (r Run) header() markup {
	var state, more markup = `<span class="state good">Succeeded</span>`, ""
	if r.Error != "" {
		state, more = `<span class="state bad">Failed</span>`, h(`<pre class="error">%s</pre>`, r.Error)
	}
	var sample string
	if r.Sample > 0 {
		sample = " · " + r.sampleNote()
	}
	return h(`<header><h1>%s</h1>%s<p class="note">faro job · %s%s</p></header>%s`+"\n",
		r.Name, state, r.Start.Format("2 January 2006, 15:04:05 MST"), sample, more)
}

func (r Run) tiles() markup {
	t := r.Totals
	threads, peak := human.Of(r.Threads, "thread"), "unknown"
	if r.CPU > 0 {
		threads += ", " + human.Duration(r.CPU) + " of CPU"
	}
	if r.PeakMemory > 0 {
		peak = human.Bytes(r.PeakMemory)
	}
	budget := "budget " + human.Bytes(r.Memory)
	if r.Cluster {
		threads, budget = human.Of(r.Threads, "slot")+" on a cluster", budget+" a task"
	}
	spilled := "nothing spilled"
	if t.Spills > 0 {
		spilled = human.Bytes(t.SpilledBytes) + " spilled"
	}
	tiles := [][3]string{
		{"Time", human.Duration(r.Duration), threads},
		{"Read", human.Bytes(t.BytesRead), human.Of(t.MapInput, "record")},
		{"Shuffled", human.Bytes(t.ShuffleBytes), spilled},
		{"Written", human.Bytes(t.BytesWritten), human.Of(t.Output, "record")},
		{"Peak memory", peak, budget},
	}
	return h("<div class=\"tiles\">\n%s</div>\n", each(tiles, func(_ int, tile [3]string) markup {
		return h(`<div><span>%s</span><b>%s</b><span>%s</span></div>`, tile[0], tile[1], tile[2])
	}))
}

func (r Run) findingList() markup {
	return each(Findings(r), func(_ int, f Finding) markup {
		return h(`<div class="finding"><h3>%s</h3><p>%s</p><p class="note">%s</p></div>`, f.Title, f.Evidence, f.Advice)
	})
}

// stageName is a stage's number and name, marked with its colour.
func (r Run) stageName(stage int) markup {
	name := h(`<span class="chip %s">%d</span> %s`, colourOf(stage), stage+1, r.Stages[stage].Name)
	if r.Stages[stage].Resumed {
		name += ` <span class="note">resumed</span>`
	}
	return name
}

func (r Run) stageTable() markup {
	stages := make([]int, len(r.Stages))
	for i := range stages {
		stages[i] = i
	}
	stages = largest(stages, mostStages, func(i int) int64 { return int64(r.length(r.Stages[i])) })
	slices.Sort(stages)
	const head = `<tr><th class="text">Stage<th>Time<th><th>Threads busy<th>Records in<th>Bytes in<th>Rate<th>From spills`
	return table(head, each(stages, func(_, i int) markup {
		s := r.Stages[i]
		records, bytes, rate, spilled := "–", "–", "–", "–"
		if s.Records > 0 { // kept records are not counted again
			records, rate = human.Count(s.Records), human.Round(1e9*ratio(s.Records, int64(r.length(s))))+" records/s"
		}
		if s.InBytes && s.Done > 0 {
			bytes, rate = human.Bytes(s.Done), human.Bytes(int64(1e9*ratio(s.Done, int64(r.length(s)))))+"/s"
		}
		if s.Totals.Spills > 0 {
			spilled = human.Bytes(s.Totals.SpilledBytes)
		}
		return h(`<tr><td class="text">%s<td>%s%s<td>%s<td>%s<td>%s<td>%s<td>%s`,
			r.stageName(i), human.Duration(r.length(s)), meter(ratio(r.length(s), r.Duration), colourOf(i)),
			human.Percent(r.busy(s)), records, bytes, rate, spilled)
	})) + leftOut(len(stages), len(r.Stages), "longest")
}

func (r Run) counterTable() markup {
	rows := func(counters []counter) markup {
		return each(counters, func(_ int, c counter) markup { return h(`<tr><td class="text">%s<td>%s`, c.name, c.value) })
	}
	return table("", rows(r.totals())) + table(`<tr><th class="text">The job's own<th>`, rows(r.counters()))
}

func (r Run) checkList() markup {
	list := each(r.CheckTotals(), func(_ int, c engine.CheckReport) markup {
		var mark markup = `<b class="good">✓</b>`
		if c.Failed {
			mark = `<b class="bad">✗</b>`
		} else if c.Keys == 0 {
			mark = `<b class="note">–</b>`
		}
		return h(`<p>%s <code>%s</code> %s.</p>`, mark, c.Label, verdict(c))
	})
	if saved := r.combinerSaving(); saved != "" {
		list += h(`<p class="note">%s</p>`, saved)
	}
	return list
}

func (r Run) keyTable() markup {
	type key struct {
		engine.HotKey
		stage int
	}
	var keys []key
	for stage, s := range r.Stages {
		for _, hot := range s.HotKeys {
			// After a combiner, every common key has one value from each thread.
			if s.Totals.ReduceInput < 100*hot.Values || float64(hot.Values) > 2*ratio(s.Totals.ReduceInput, s.Totals.ReduceGroups) {
				keys = append(keys, key{hot, stage})
			}
		}
	}
	if len(keys) == 0 && r.Totals.ReduceInput > 0 {
		return `<p class="note">No key brought much more to the shuffle than the others.</p>`
	}
	keys = largest(keys, mostKeys, func(k key) int64 { return k.Values })
	return table(`<tr><th class="text">Stage and key<th>Values shuffled<th><th>Of stage`, each(keys, func(_ int, k key) markup {
		return h(`<tr><td class="text"><span class="chip %s">%d</span> <code>%s</code><td>%s%s<td>%s`,
			colourOf(k.stage), k.stage+1, k.Key, human.Count(k.Values), meter(ratio(k.Values, keys[0].Values), colourOf(k.stage)),
			human.Percent(ratio(k.Values, r.Stages[k.stage].Totals.ReduceInput)))
	}))
}

func (r Run) fileTable() markup {
	if r.Error != "" { // they were never published
		return ""
	}
	files := largest(r.Files, mostFiles, func(f engine.FileReport) int64 { return f.Size })
	list := table("", each(slices.SortedFunc(slices.Values(files), func(a, b engine.FileReport) int { return strings.Compare(a.Path, b.Path) }),
		func(_ int, f engine.FileReport) markup {
			return h(`<tr><td class="text"><code>%s</code><td>%s%s`, f.Path, human.Bytes(f.Size), meter(ratio(f.Size, files[0].Size), "plain"))
		}))
	if len(files) < len(r.Files) {
		list += h(`<p class="note">The mean size is %s.</p>`, human.Bytes(r.Totals.BytesWritten/int64(len(r.Files))))
	}
	return list + leftOut(len(files), len(r.Files), "largest")
}

// largest returns the n largest items, largest first.
func largest[T any](items []T, n int, size func(T) int64) []T {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(size(b), size(a)) })
	return items[:min(n, len(items))]
}
