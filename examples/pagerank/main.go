// Pagerank ranks the pages of a graph. A line names a page and then any pages that
// it links to, so a list of edges will do; a line that starts with # is a comment.
// It writes each page with its rank. The ranks add up to 1.
package main

import (
	"errors"
	"flag"
	"math"
	"strings"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/agg"
	"github.com/faro-mapreduce/faro/field"
)

var (
	damping   = flag.Float64("damping", 0.85, "follow a link with this `CHANCE`")
	tolerance = flag.Float64("tolerance", 1e-9, "stop when a round moves less than this much `RANK` in all")
)

type (
	score  = faro.Pair[string, float64]
	scores = faro.Dataset[score]
	links  = faro.Dataset[faro.Pair[string, string]]
)

// nowhere is a link that every page has, so that a page with no other is not lost.
const nowhere = ""

func main() { faro.Main("PageRank", build) }

func build(job *faro.Job) error {
	if !(*damping >= 0 && *damping < 1 && *tolerance >= 1e-14) {
		return errors.New("-damping must be from 0 to below 1, and -tolerance at least 1e-14")
	}
	graph := faro.Distinct(faro.Map(faro.Lines(job, job.Inputs), parse))
	ranks := faro.Reduce(graph, func(_ string, _ faro.Values[string], out *faro.Emitter[float64]) error {
		out.Count("Pages", 1)
		out.Emit(0)
		return nil
	})
	err := faro.Keep(ranks)
	for moved := math.Inf(1); err == nil && moved >= *tolerance; {
		ranks, moved, err = round(graph, ranks, job.Counter("Pages"))
	}
	if err == nil {
		faro.WriteText(ranks, job.Output)
	}
	return err
}

func parse(line string, out *faro.PairEmitter[string, string]) error {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	from := ""
	for page := range field.Words(line) {
		out.Emit(page, nowhere)
		if from == "" {
			from = page
		} else {
			out.Emit(from, page)
		}
	}
	return nil
}

// round returns the next ranks, and how far they are from the last.
func round(graph links, ranks scores, pages int64) (next scores, moved float64, err error) {
	received := agg.Sum(faro.Map(faro.CoGroup(ranks, graph, share), toTarget))
	linked, err := total(received)
	if err != nil {
		return next, 0, err
	}
	// The rank that no link carried, which includes that of dead ends, goes to all alike.
	base := (1 - linked) / float64(pages)
	next = faro.CoGroup(ranks, received, func(_ string, _, received faro.Values[float64], out *faro.Emitter[float64]) error {
		out.Emit(base + only(received))
		return nil
	})
	moved, err = total(faro.CoGroup(ranks, next, func(_ string, before, after faro.Values[float64], out *faro.Emitter[float64]) error {
		out.Emit(math.Abs(only(after) - only(before)))
		return nil
	}))
	return next, moved, err
}

// share divides a page's rank among its links. Two passes spare it from holding them.
func share(_ string, rank faro.Values[float64], targets faro.Values[string], out *faro.Emitter[score]) error {
	n := -1.0 // not counting nowhere
	for range targets.All() {
		n++
	}
	each := *damping * only(rank) / n
	for target := range targets.All() {
		if target != nowhere {
			out.Emit(score{Key: target, Value: each})
		}
	}
	return nil
}

func toTarget(p faro.Pair[string, score], out *faro.Emitter[score]) error {
	out.Emit(p.Value)
	return nil
}

// only returns a key's one value, or 0 if it has none.
func only(values faro.Values[float64]) float64 {
	for v := range values.All() {
		return v
	}
	return 0
}

// total runs the job as far as d, and adds up its values.
func total(d scores) (float64, error) {
	sums, err := faro.Collect(agg.Sum(faro.Map(d, func(s score, out *faro.Emitter[score]) error {
		out.Emit(score{Value: s.Value})
		return nil
	})))
	if len(sums) == 0 {
		return 0, err
	}
	return sums[0].Value, nil
}
