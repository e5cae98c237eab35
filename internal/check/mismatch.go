package check

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
)

// A Mismatch is a counterexample: values for which the combiner changes the answer.
// Its fields are text, ready to show.
type Mismatch struct {
	Key      string
	Values   string // the fewest that were found to show it
	Grouping string // how the combiner was run on them, if that is known
	Partial  string // what came of that, and went to the reducer
	Plain    string // the answer without the combiner
	Combined string // the answer with it
	// Alone is set if both answers are the combiner's own, the reducer being out of reach.
	Alone bool
	// Advice says how to mend the job. A caller may add to it or replace it.
	Advice string
}

// Advice is the usual way to mend a job.
const Advice = `A combiner may run any number of times, on any run of a key's values and on its
own output, so the reducer must give the same answer either way. Remove the
combiner, or make it emit partial results that lose nothing (for a mean, a sum
and a count) and that break ties by input order. Package agg has these ready made.
If it is approximate on purpose, give it faro.CompareWith or faro.Unchecked.`

func (m *Mismatch) Error() string {
	plain, combined := "without the combiner:", "with the combiner:"
	if m.Alone {
		plain, combined = "combined in one go:", "combined in steps:"
	}
	steps := [2]string{"combined as:", m.Grouping + " = " + m.Partial}
	if m.Grouping == "" {
		steps = [2]string{"combined to:", m.Partial}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "the combiner changes the answer for key %s\n", m.Key)
	for _, row := range [][2]string{
		{"values:", m.Values},
		steps,
		{plain, m.Plain},
		{combined, m.Combined},
	} {
		fmt.Fprintf(&b, "    %-22s%s\n", row[0], row[1])
	}
	return b.String() + m.Advice
}

func (p *prober) describe(t *trial, o *outcome) *Mismatch {
	values := p.decode(t.Values)
	m := &Mismatch{
		Key:      p.Key(t.Key),
		Values:   list(values),
		Grouping: showGrouping(o.grouping, values),
		Partial:  list(p.decode(o.fed)),
		Plain:    list(t.plain.results),
		Combined: list(o.results),
		Alone:    p.alone,
		Advice:   Advice,
	}
	if t.repeated {
		m.Values += " (a sample, repeated)"
	}
	return m
}

func showGrouping(g grouping, values []any) string {
	shown := make([]string, len(g))
	for i, r := range g {
		if r.parts == nil {
			shown[i] = list(values[r.lo:r.hi])
		} else {
			shown[i] = "combine(" + showGrouping(r.parts, values) + ")"
		}
	}
	return strings.Join(shown, ", ")
}

func list(values []any) string { return listOf(slices.Values(values)) }

func listOf(values iter.Seq[any]) string {
	const most = 12
	var shown []string
	n := 0
	for v := range values {
		if n++; n <= most {
			shown = append(shown, Show(v))
		}
	}
	if n > most {
		shown = append(shown, fmt.Sprintf("... (%d in all)", n))
	}
	return cmp.Or(strings.Join(shown, ", "), "nothing")
}

// Show formats a value for a message, on one line of bounded length.
func Show(value any) string {
	const most = 200
	v := reflect.ValueOf(value)
	for v.Kind() == reflect.Pointer && !v.IsNil() && v.NumMethod() == 0 {
		v = v.Elem()
		value = v.Interface()
	}
	format := "%+v"
	if isText(v) {
		format = "%q"
	}
	s := strings.ReplaceAll(fmt.Sprintf(format, value), "\n", `\n`)
	if len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "..."
	}
	return s
}

// headline returns an error's first line, which leaves out the stack of a panic.
func headline(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
