package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
	"github.com/faro-mapreduce/faro/internal/store"
)

// Summary returns the few lines that end a job which has succeeded.
func Summary(r Run) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: done in %s", human.Text(r.Name), human.Duration(r.Duration))
	if r.PeakMemory > 0 {
		fmt.Fprintf(&b, ", with at most %s of memory", human.Bytes(r.PeakMemory))
	}
	b.WriteString("\n")

	own, users := r.totals(), r.counters()
	var nameWidth, valueWidth int
	for _, c := range slices.Concat(own, users) {
		nameWidth = max(nameWidth, min(utf8.RuneCountInString(c.name), 48))
		valueWidth = max(valueWidth, len(c.value))
	}
	list := func(counters []counter) {
		for _, c := range counters {
			fmt.Fprintf(&b, "  %-*s  %*s\n", nameWidth, c.name, valueWidth, c.value)
		}
	}
	list(own)
	if len(users) > 0 {
		b.WriteString("Counters\n")
		list(users)
	}

	if saved := r.combinerSaving(); saved != "" {
		b.WriteString(saved + "\n")
	}
	for _, c := range r.CheckTotals() {
		fmt.Fprintf(&b, "%v: %s.\n", c.Label, verdict(c))
	}
	if n := r.Totals.Rejected; n > 0 && r.Output == store.Stdio {
		fmt.Fprintf(&b, "Skipped %s, listed above.\n", human.Of(n, "bad record"))
	} else if n > 0 {
		fmt.Fprintf(&b, "Skipped %s; see the output's _rejected.\n", human.Of(n, "bad record"))
	}
	if kept := slices.DeleteFunc(slices.Clone(r.Stages), func(s *engine.StageReport) bool { return !s.Resumed }); len(kept) > 0 {
		fmt.Fprintf(&b, "Resumed %d of %s from an earlier run.\n", len(kept), human.Of(len(r.Stages), "stage"))
	}
	if r.Sample > 0 {
		b.WriteString(r.sampleNote() + "\n")
	}
	return b.String()
}

type counter struct{ name, value string }

// totals returns the engine's counters that have something to say.
func (r Run) totals() (list []counter) {
	for _, t := range r.Totals.List() {
		if *t.Value != 0 || t.Value == &r.Totals.MapInput || t.Value == &r.Totals.Output {
			list = append(list, counter{t.Name, human.Count(*t.Value)})
		}
	}
	return list
}

func (r Run) counters() (list []counter) {
	for _, name := range slices.Sorted(maps.Keys(r.Counters)) {
		list = append(list, counter{human.Text(name), human.Count(r.Counters[name])})
	}
	return list
}

func (r Run) combinerSaving() string {
	in, out := r.Totals.CombineInput, r.Totals.CombineOutput
	if in == 0 {
		return ""
	}
	saved := max(in-out, 0)
	return fmt.Sprintf("Combining kept %s (%s) out of the shuffle.", human.Of(saved, "record"), human.Percent(ratio(saved, in)))
}

func (r Run) sampleNote() string {
	return fmt.Sprintf("This was a sample: at most %s of each input.", human.Of(r.Sample, "record"))
}

func verdict(c engine.CheckReport) string {
	skipped := human.Text(c.Skipped)
	switch {
	case c.Failed:
		return "changes the answer"
	case c.Keys == 0 && skipped != "":
		return "not checked (" + skipped + ")"
	case c.Keys == 0:
		return "had nothing to check"
	case skipped != "":
		skipped = " (" + skipped + ")"
	}
	scope := "a sample of "
	if c.Full {
		scope = "all "
	}
	return "passed its check on " + scope + human.Of(c.Keys, "key") + skipped
}
