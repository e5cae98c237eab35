package stream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/faro-mapreduce/faro/internal/check"
	"github.com/faro-mapreduce/faro/internal/engine"
)

// samplers hold what each worker has seen of its mappers' output.
type samplers struct {
	mu       sync.Mutex
	byWorker map[*engine.Task]*check.Sampler
}

func (s *samplers) of(worker *engine.Task, x *engine.Exchange) *check.Sampler {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byWorker == nil {
		s.byWorker = map[*engine.Task]*check.Sampler{}
	}
	if s.byWorker[worker] == nil {
		s.byWorker[worker] = x.NewSampler()
	}
	return s.byWorker[worker]
}

// sampled returns the records that the samplers kept, key by key.
func (j *job) sampled() (groups [][]record) {
	for _, sample := range j.exchange.Samples() {
		var group []record
		for _, packed := range sample.Values {
			group = append(group, unpack(packed))
		}
		groups = append(groups, group)
	}
	return groups
}

// sampleKey is shared by the records that a combiner is likely to join. Without
// a value, what it works on must be in the key's later fields.
func (s *settings) sampleKey(r record) string {
	if r.value == "" {
		return s.combinerKey(r.key)
	}
	return r.key
}

func pack(r record) []byte { return append(appendValue(nil, r.key), r.value...) }

func unpack(b []byte) record {
	key, value := cutValue(b)
	return record{string(key), string(value)}
}

// check fails the job if its combiner changes the reducer's answer for a sample.
//
// It is not [check.Probe], which needs an answer for each group and asks about
// one key many times. A script would take those groups for one, and a reducer's
// lines need not name their key. So each process here gets all sampled keys, its
// whole output is the answer, and a combiner that passes costs six processes.
func (j *job) check() error {
	groups := j.sampled()
	report := engine.CheckReport{Label: j.combiner.label("Combine")}
	p := prober{task{job: j}, j.engine.Context()}
	mismatch, err := p.probe(groups)
	switch {
	case p.ctx.Err() != nil:
		return context.Cause(p.ctx)
	case err != nil: // no silent wrong answer: if the job meets this too, it will say so
		report.Skipped, _, _ = strings.Cut(err.Error(), "\n")
	default:
		report.Keys, report.Values, report.Failed = int64(len(groups)), int64(len(slices.Concat(groups...))), mismatch != nil
	}
	if j.engine.AddCheck(report); report.Failed {
		return fmt.Errorf("%v: %w", j.combiner, mismatch)
	}
	return nil
}

type prober struct {
	task
	ctx context.Context
}

// A difference is a way of combining that changed the answer.
type difference struct {
	groups          [][]record
	all, head, tail []record // all is head and tail
	nested          bool     // the head's result was combined with the tail
	partial         []record // what the reducer was given
	plain, combined []string
	noise           float64
}

func (p prober) probe(groups [][]record) (*check.Mismatch, error) {
	if len(groups) == 0 {
		return nil, errors.New("there were no values to sample, or only very large ones")
	}
	d, err := p.try(groups)
	if d == nil {
		return nil, err
	}
	if err := p.confirm(d); err != nil {
		return nil, err
	}
	d = p.shrink(d)
	if err := p.confirm(d); err != nil {
		return nil, err
	}
	return p.explain(d), nil
}

// try combines each group in two uneven runs, since a mean of means is right for
// even ones, and then with one run's result among the other's values.
func (p prober) try(groups [][]record) (_ *difference, err error) {
	d := &difference{groups: groups}
	cut := func(group []record) int { return max(1, min(len(group)/2+1, len(group)-1)) }
	for _, group := range groups {
		d.head = append(d.head, group[:cut(group)]...)
	}
	first, err := p.combine(d.head)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		d.tail = append(d.tail, group[cut(group):]...)
		// A filter goes on dropping a key however many values it has. A combiner that
		// drops small sums does not.
		if !slices.ContainsFunc(first, func(r record) bool { return p.combinerKey(r.key) == p.combinerKey(group[0].key) }) {
			d.tail = append(d.tail, repeat(group)...)
		}
	}
	d.all = slices.Concat(d.head, d.tail)
	if d.plain, err = p.reduce(d.all); err != nil {
		return nil, err
	}
	for _, d.nested = range []bool{false, true} {
		if d.nested {
			d.partial, err = p.combine(slices.Concat(first, d.tail))
		} else {
			d.partial, err = p.combine(d.tail)
			d.partial = slices.Concat(first, d.partial)
		}
		if err == nil {
			d.combined, err = p.reduce(d.partial)
		}
		if err != nil {
			return nil, err
		}
		if d.noise = noise(p.values(d.all), p.values(slices.Concat(first, d.partial))); !sameLines(d.plain, d.combined, d.noise) {
			return d, nil
		}
	}
	return nil, nil
}

// repeat returns group over and over, as many records as make a modest input.
func repeat(group []record) []record {
	size := 0
	for _, r := range group {
		size += len(r.key) + len(r.value) + 2
	}
	return slices.Repeat(group, min(4096/len(group), (64<<10)/size))
}

// confirm makes sure that the reducer agrees with itself.
func (p prober) confirm(d *difference) error {
	for range 4 {
		again, err := p.reduce(d.all)
		if err != nil {
			return err
		}
		if !sameLines(d.plain, again, d.noise) {
			return errors.New("the reducer gives different answers for the same input")
		}
	}
	return nil
}

// shrink looks for a difference with fewer keys, and then with fewer values.
func (p prober) shrink(d *difference) *difference {
	groups := d.groups
	candidates := [][][]record{groups[:len(groups)/2], groups[len(groups)/2:]}
	if len(groups) == 1 {
		candidates = nil
		for _, n := range []int{2, 3, 5, 9, 17} {
			if n < len(groups[0]) {
				candidates = append(candidates, [][]record{groups[0][:n]})
			}
		}
	}
	for _, fewer := range candidates {
		if smaller, _ := p.try(fewer); smaller != nil && len(groups) > 1 {
			return p.shrink(smaller)
		} else if smaller != nil {
			return smaller
		}
	}
	return d
}

const advice = `A combiner may run any number of times, on any run of a key's values and on its
own output, so the reducer must give the same answer either way. Remove -combiner,
or make it print partial results that lose nothing (for a mean, a sum and a count).
To run the job as it is, add -D faro.combiner.check=false.`

func (p prober) explain(d *difference) *check.Mismatch {
	show := func(records []record) string { return list(p.values(records)) }
	grouping := fmt.Sprintf("combine(%s), combine(%s)", show(d.head), show(d.tail))
	if d.nested {
		grouping = fmt.Sprintf("combine(combine(%s), %s)", show(d.head), show(d.tail))
	}
	var keys []string
	for _, group := range d.groups {
		keys = append(keys, p.sampleKey(group[0]))
	}
	return &check.Mismatch{
		Key: list(keys), Values: show(d.all), Grouping: grouping, Partial: show(d.partial),
		Plain: list(d.plain), Combined: list(d.combined), Advice: advice,
	}
}

// values returns what each record holds besides its sample key.
func (p prober) values(records []record) (values []string) {
	for _, r := range records {
		values = append(values, strings.TrimPrefix(r.key[len(p.sampleKey(r)):], p.reduceOut.separator)+r.value)
	}
	return values
}

func (p prober) combine(in []record) (out []record, err error) {
	lines, err := p.call(p.combiner, in)
	for _, line := range lines {
		out = append(out, p.cutCombined(line))
	}
	return out, err
}

func (p prober) reduce(in []record) ([]string, error) { return p.call(p.reducer, in) }

// call sorts in, and returns the lines that prog prints for it. What the script
// counts or logs is dropped.
func (p prober) call(prog *program, in []record) (lines []string, err error) {
	if len(in) == 0 {
		return nil, nil
	}
	a, b := encoder{keys: &p.keys}, encoder{keys: &p.keys}
	in = slices.SortedStableFunc(slices.Values(in), func(x, y record) int { return bytes.Compare(a.encode(x.key), b.encode(y.key)) })
	var text []byte
	for _, r := range in {
		text = p.reduceIn.appendLine(text, r)
	}
	if prog == nil {
		return slices.Collect(strings.SplitSeq(string(text[:len(text)-1]), "\n")), nil
	}
	room := 8 << 20
	feed := func(_ context.Context, stdin io.Writer) error { _, err := stdin.Write(text); return err }
	s := p.script(p.ctx, prog, feed, func(line string) error {
		if room -= len(line) + 32; room < 0 {
			return errors.New("it prints too much to compare")
		}
		lines = append(lines, line)
		return nil
	})
	s.Name, s.Log, s.Env = fmt.Sprint(prog, " on a sample"), io.Discard, append(s.Env, "faro_combiner_sample=true")
	_, err = p.workspace.Run(p.ctx, s)
	return lines, err
}
